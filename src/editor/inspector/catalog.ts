// The entries of "Add Component", and the icon and title of each definition.
import type { ComponentType } from "../../core/schema/component-type.ts";
import { registry } from "../../core/schema/registry.ts";
import { getNamedFields, toSnakeCase } from "../../interop/names.ts";

export interface CatalogEntry {
  readonly name: string;
  readonly category: string;
  readonly icon: string;
  /** The field names, comma-separated. */
  readonly summary: string;
}

/** These are derived from the node's position in the tree, or added by the standard systems. */
const NOT_AUTHORED = ["LocalTransform", "WorldTransform", "Parent", "Dying", "ecs.UnreadDeath"];

/** The number of definitions that the add-on registers before any game code runs. */
let standardCount = 0;

export function markStandardDefinitions(): void {
  standardCount = registry.count;
}

function isStandard(type: ComponentType): boolean {
  return type.index < standardCount;
}

/**
 * Returns "|"-separated icon candidates, in order of preference. Each is a res:// path, the name of a file in
 * addons/godotecs/icons, or the name of an editor icon.
 */
export function getIconCandidates(type: ComponentType): string {
  const preferred = type.options.icon ?? (isStandard(type) ? toSnakeCase(type.name).replace(/(\d)_d$/, "_$1d") : "");
  return `${preferred}|kind_${type.kind}|kind_data`;
}

/** Strips the namespace: returns "Engine" for `game.Engine`. */
export function getTitle(name: string): string {
  return /[^.]+$/.exec(name)?.[0] ?? name;
}

/**
 * Returns the components not in `present` whose name, category or fields contain every word of `search`, best match
 * first.
 */
export function searchCatalog(search: string, present: readonly string[]): CatalogEntry[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const computeRank = ({ name }: CatalogEntry): number => {
    const index = getTitle(name)
      .toLowerCase()
      .indexOf(words[0] ?? "");
    return index < 0 ? 2 : Math.min(index, 1);
  };
  const matches = registry
    .all()
    .filter(({ type }) => type.attachable && !present.includes(type.name) && !NOT_AUTHORED.includes(type.name))
    .map(({ type }) => ({ entry: createEntry(type), standard: Number(isStandard(type)) }))
    .filter(({ entry: { name, category, summary } }) => {
      const text = `${name} ${category} ${summary}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  const compareStrings = (a: string, b: string): number => Number(a > b) - Number(a < b);
  matches.sort(
    (a, b) =>
      computeRank(a.entry) - computeRank(b.entry) ||
      a.standard - b.standard ||
      compareStrings(a.entry.category, b.entry.category) ||
      compareStrings(a.entry.name, b.entry.name),
  );
  return matches.map(({ entry }) => entry);
}

function createEntry(type: ComponentType): CatalogEntry {
  const fields = [...getNamedFields(type).values()].filter(({ field }) => !field.hints.hidden).map(({ name }) => name);
  return {
    name: type.name,
    category: String(type.options.category ?? (isStandard(type) ? "Other" : "Game")),
    icon: getIconCandidates(type),
    summary: fields.join(", ") || type.kind,
  };
}
