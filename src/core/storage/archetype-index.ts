import { EcsError } from "../errors.ts";
import type { ComponentType } from "../schema/component-type.ts";
import { findOwnerName } from "../schema/retained-name.ts";
import { type Edge, type SharedValue, Archetype } from "./archetype.ts";
import { type Column, Layout } from "./layout.ts";
import { type CreateRow, getCreateRoutine } from "./row-routines.ts";
import type { Store } from "./store.ts";

const MIN_RECLAIM_THRESHOLD = 64;
/** Archetypes with shared values that start with full-size chunks. Later ones start compact, which bounds the waste. */
export const MAX_FULL_SIZE_SHARED = 64;

const NO_ARCHETYPES: readonly Archetype[] = [];

/** The transition of an edge with a compact end, whose layout can change between two moves. */
const DYNAMIC_TRANSITION: Edge["transition"] = {
  move: (store, source, target, from) => resolveTransition(source, target).move(store, source, target, from),
  add: (store, source, target, from, values) =>
    resolveTransition(source, target).add(store, source, target, from, values),
};

function resolveTransition(source: Archetype, target: Archetype): Edge["transition"] {
  target.reserveRows(1);
  // Both ends have reached full size, so the next lookup creates a direct edge.
  if (!source.layout.isCompact && !target.layout.isCompact) source.clearEdges();
  return source.layout.getTransitionTo(target.layout);
}

export function createDuplicateComponentError(type: ComponentType): EcsError {
  return new EcsError(
    "E017",
    `The component ${type.name} was passed twice for one entity. Pass it once, with all its values.`,
  );
}

/** A trie node for a list of component types, in the order passed to `create`. It caches the archetype lookup. */
export class ArchetypeLookupNode {
  readonly types: readonly ComponentType[];
  readonly isPlain: boolean;
  /** Set on first use: the layout, and the column of each type. */
  layout: Layout | undefined = undefined;
  columns: readonly Column[] = [];
  /** Set on first use, unless the archetype depends on a shared value. */
  archetype: Archetype | undefined = undefined;
  createRow: CreateRow = (...args) => (this.createRow = getCreateRoutine(this.layout!, this.types))(...args);

  private readonly children = new Map<ComponentType, ArchetypeLookupNode>();
  private lastType: ComponentType | undefined = undefined;
  private lastChild: ArchetypeLookupNode | undefined = undefined;

  constructor(types: readonly ComponentType[]) {
    this.types = types;
    this.isPlain = types.every((type) => type.plain);
  }

  getChild(type: ComponentType): ArchetypeLookupNode {
    return type === this.lastType ? this.lastChild! : this.lookUpChild(type);
  }

  resolveLayout(): Layout {
    if (this.layout) return this.layout;
    const layout = Layout.getOrCreate(this.types);
    this.columns = this.types.map((type) => layout.getColumn(type));
    return (this.layout = layout);
  }

  private lookUpChild(type: ComponentType): ArchetypeLookupNode {
    let child = this.children.get(type);
    if (!child) {
      if (this.types.includes(type)) throw createDuplicateComponentError(type);
      this.children.set(type, (child = new ArchetypeLookupNode([...this.types, type])));
    }
    this.lastType = type;
    return (this.lastChild = child);
  }
}

/** A world's archetypes, and the edges between them. */
export class ArchetypeIndex {
  /** Indexed by archetype id. Append-only until `listRevision` changes. */
  list: Archetype[] = [];
  listRevision = 0;
  /** Incremented when the id or the layout of any archetype changes. */
  generation = 0;
  /** The archetypes whose layout has changed since the last change of `listRevision`, in order. */
  layoutChanges: Archetype[] = [];
  lookupRoot = new ArchetypeLookupNode([]);

  private readonly store: Store;
  /** Keys include the layout key, because a component name may have had several definitions. */
  private readonly byKey = new Map<string, Archetype>();
  /** By component type and by the key of a shared value, in the order of `list`. */
  private readonly byComponent = new Map<ComponentType | string, Archetype[]>();
  private sharedCount = 0;
  private reclaimThreshold = MIN_RECLAIM_THRESHOLD;

  constructor(store: Store) {
    this.store = store;
  }

  /** Returns the archetype for `layout` and `shared`, which has one value per shared component. */
  getOrCreate(layout: Layout, shared: readonly SharedValue[]): Archetype {
    const keyParts = layout.types.map((type) => shared.find((value) => value.type === type)?.key ?? type.quotedName);
    const key = keyParts.join();
    let archetype = this.byKey.get(layout.key + key);
    if (!archetype) {
      const isCompact = shared.length > 0 && this.sharedCount >= MAX_FULL_SIZE_SHARED;
      archetype = new Archetype(
        this.store,
        this.list.length,
        key,
        isCompact ? layout.getVariantFor(1) : layout.full,
        shared,
      );
      this.list.push(archetype);
      this.addToIndices(archetype);
      this.store.chunkEpoch++;
    }
    return archetype;
  }

  /** The archetypes that have a component type or a shared value key. Append-only, like `list`. */
  getArchetypesWith(component: ComponentType | string): readonly Archetype[] {
    return this.byComponent.get(component) ?? NO_ARCHETYPES;
  }

  recordLayoutChange(archetype: Archetype): void {
    this.layoutChanges.push(archetype);
    this.generation++;
    this.store.chunkEpoch++;
  }

  /** The edge that adds `type` if `source` lacks it, and otherwise removes it. */
  getToggleEdge(source: Archetype, type: ComponentType): Edge {
    return source.edges.get(type) ?? this.createEdge(source, type, undefined);
  }

  /** The edge that adds the shared component of `value`, or changes it to `value`. */
  getSharedValueEdge(source: Archetype, value: SharedValue): Edge {
    return source.edges.get(value.key) ?? this.createEdge(source, value.type, value);
  }

  /**
   * Removes empty archetypes with shared values, once the list has doubled in length. The caller must not hold an
   * archetype or an edge across this call.
   */
  reclaimEmpty(): void {
    if (this.list.length < this.reclaimThreshold) return;
    const retained = this.list.filter((archetype) => archetype.shared.length === 0 || archetype.count > 0);
    if (retained.length < this.list.length) this.retainOnly(retained);
    this.reclaimThreshold = Math.max(MIN_RECLAIM_THRESHOLD, retained.length * 2);
  }

  /** Removes all archetypes not in `retained`, and invalidates all edges and lookup nodes. */
  retainOnly(retained: Archetype[]): void {
    this.lookupRoot = new ArchetypeLookupNode([]);
    this.list = retained;
    this.byKey.clear();
    this.byComponent.clear();
    this.layoutChanges = [];
    this.sharedCount = 0;
    retained.forEach((archetype, id) => {
      archetype.setId(id);
      this.addToIndices(archetype);
    });
    this.listRevision++;
    this.generation++;
    this.store.chunkEpoch++;
  }

  private addToIndices(archetype: Archetype): void {
    const { key, layout, shared } = archetype;
    this.byKey.set(layout.key + key, archetype);
    if (shared.length > 0) this.sharedCount++;
    for (const component of [...layout.types, ...shared.map((value) => value.key)]) {
      const archetypes = this.byComponent.get(component);
      if (archetypes) archetypes.push(archetype);
      else this.byComponent.set(component, [archetype]);
    }
  }

  private createEdge(source: Archetype, type: ComponentType, value: SharedValue | undefined): Edge {
    const isRemoval = !value && source.layout.findColumn(type) !== undefined;
    // The retained fields of a component are removed with it.
    const isKept = (other: ComponentType): boolean =>
      other !== type && !(isRemoval && findOwnerName(other) === type.name);
    const types = source.types.filter(isKept);
    const shared = source.shared.filter((other) => isKept(other.type));
    if (value) shared.push(value);
    if (!isRemoval) types.push(type);
    const target = this.getOrCreate(Layout.getOrCreate(types), shared);
    const isDynamic = source.layout.isCompact || target.layout.isCompact;
    const edge = {
      type,
      target,
      transition: isDynamic ? DYNAMIC_TRANSITION : source.layout.getTransitionTo(target.layout),
    };
    source.edges.set(value?.key ?? type, edge);
    return edge;
  }
}
