import type { ComponentType } from "../schema/component-type.ts";
import type { Archetype } from "../storage/archetype.ts";
import type { Store } from "../storage/store.ts";
import type { Description, Match } from "./description.ts";

/** The archetypes of one world that match a description. New archetypes are tested lazily. */
export class Matcher {
  readonly store: Store;
  /** In at least one match, enable bits filter the rows. */
  hasMaskedMatch = false;

  private readonly description: Description;
  private matchList: Match[] = [];
  private readonly byArchetype = new Map<Archetype, Match>();
  private generation = 0;
  private listRevision = -1;
  private archetypeCount = -1;
  /** The rarest required component or shared value. Only the archetypes that have it are tested. */
  private indexKey: ComponentType | string | undefined = undefined;
  private candidateCount = 0;
  private sortedCount = 0;
  private layoutChangeCount = 0;

  constructor(store: Store, description: Description) {
    this.store = store;
    this.description = description;
  }

  /** The matches, sorted by archetype key. */
  get matches(): readonly Match[] {
    this.refreshMatches();
    if (this.sortedCount !== this.matchList.length) {
      this.matchList.sort((a, b) => compareArchetypes(a.archetype, b.archetype));
      this.sortedCount = this.matchList.length;
    }
    return this.matchList;
  }

  /** As `matches`, in any order, which avoids a sort after each new archetype. */
  get unorderedMatches(): readonly Match[] {
    this.refreshMatches();
    return this.matchList;
  }

  findMatch(archetype: Archetype): Match | undefined {
    this.refreshMatches();
    return this.byArchetype.get(archetype);
  }

  private refreshMatches(): void {
    const { archetypes } = this.store;
    if (archetypes.list.length !== this.archetypeCount || archetypes.generation !== this.generation)
      this.updateMatches();
  }

  private updateMatches(): void {
    const { archetypes } = this.store;
    if (archetypes.listRevision !== this.listRevision) this.reset();
    this.generation = archetypes.generation;
    this.archetypeCount = archetypes.list.length;
    while (this.layoutChangeCount < archetypes.layoutChanges.length) {
      const match = this.byArchetype.get(archetypes.layoutChanges[this.layoutChangeCount++]);
      if (match) Object.assign(match, this.description.matchArchetype(match.archetype));
    }
    const candidates = this.indexKey === undefined ? archetypes.list : archetypes.getArchetypesWith(this.indexKey);
    while (this.candidateCount < candidates.length) {
      const match = this.description.matchArchetype(candidates[this.candidateCount++]);
      if (!match) continue;
      this.matchList.push(match);
      this.byArchetype.set(match.archetype, match);
      this.hasMaskedMatch ||= match.masked;
    }
  }

  private reset(): void {
    const { archetypes } = this.store;
    const { required, shared } = this.description;
    const countArchetypes = (key: ComponentType | string): number => archetypes.getArchetypesWith(key).length;
    const keys = [...shared.map(({ value }) => value!.key), ...required];
    this.indexKey = keys.sort((a, b) => countArchetypes(a) - countArchetypes(b))[0];
    this.listRevision = archetypes.listRevision;
    this.layoutChangeCount = archetypes.layoutChanges.length;
    this.candidateCount = this.sortedCount = 0;
    this.matchList = [];
    this.byArchetype.clear();
  }
}

export function compareArchetypes(a: Archetype, b: Archetype): number {
  return a === b ? 0 : a.key < b.key ? -1 : 1;
}
