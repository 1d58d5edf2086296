import { EcsError } from "../errors.ts";
import type { ComponentType } from "../schema/component-type.ts";
import { registry } from "../schema/registry.ts";
import { alignUp } from "../schema/scalars.ts";
import type { Lane } from "../schema/shape.ts";
import { CHUNK_BYTES } from "./arena.ts";
import { getWordCount } from "./bits.ts";
import { CHUNK_ALIGNMENT, ENTITY_LANE_OFFSET, STRUCTURAL_VERSION_OFFSET } from "./chunk-header.ts";
import { type CreateRow, type RemoveRow, Transition, generateRemove } from "./row-routines.ts";

/** The offsets of one component in a chunk, in bytes from the chunk address. */
export interface Column {
  readonly type: ComponentType;
  /** The offset of its lanes. It is nonzero even for a component without lanes, so that 0 can mean "missing". */
  readonly offset: number;
  /** The offset of its enable mask, or 0 if it is not enableable. */
  readonly mask: number;
  /**
   * The offset of its f64 change version. A component that changes only by a row move uses the chunk's structural
   * version.
   */
  readonly versionOffset: number;
}

/**
 * The chunk capacity is a multiple of this, so that every lane consists of full vectors and a SIMD loop needs no
 * remainder.
 */
export const ROW_MULTIPLE = 16;

const NO_COLUMN: Column = { type: undefined as never, offset: 0, mask: 0, versionOffset: 0 };
const layouts = new Map<string, Layout>();
let registryRevision = 0;

/**
 * The chunk layout of one set of components. It holds no data, so all worlds and shared values use the same instance.
 */
export class Layout {
  /** Sorted by name, so that nothing depends on the order of definition. */
  readonly types: readonly ComponentType[];
  /** Identifies the set of types. A layout and its compact variants have the same key. */
  readonly key: string;
  readonly columns: readonly Column[];
  /** The columns that have lanes, and those that have enable bits. */
  readonly dataColumns: readonly Column[];
  readonly maskedColumns: readonly Column[];
  /** The size of a row in bytes, including the entity handle. */
  readonly rowSize: number;
  readonly capacity: number;
  /** 16 KB, or the smallest power of two that holds 16 rows if 16 KB does not. Smaller if compact. */
  readonly chunkBytes: number;
  /** A variant with a chunk below 16 KB, for an archetype whose rows all fit in that one chunk. */
  readonly isCompact: boolean;
  /** The variant with full-size chunks. */
  readonly full: Layout;
  /** Whether every type is plain, so that creating or destroying an entity needs no bookkeeping. */
  readonly isPlain: boolean;
  /** Equal for layouts with identical byte layouts, which differ only in tags and shared components. */
  readonly storageKey: string;
  /** Keyed by the order of the types passed to `create`. */
  readonly createRoutines = new Map<string, CreateRow>();
  removeRow: RemoveRow = (...args) => (this.removeRow = generateRemove(this))(...args);

  /** A perfect hash table from type index to column: as fast as a flat array, and small with thousands of types. */
  private readonly table: Column[];
  private readonly tableMask: number;
  private readonly versionCount: number;
  private readonly transitions = new WeakMap<Layout, Transition>();
  /** Indexed by log2 of the chunk size. */
  private readonly compactVariants: Layout[] = [];

  static getOrCreate(types: readonly ComponentType[]): Layout {
    const sorted = [...types].sort((a, b) => (a.name < b.name ? -1 : 1));
    const key = sorted.map((type) => type.index).join();
    let layout = layouts.get(key);
    if (!layout) {
      evictRetiredLayouts();
      layouts.set(key, (layout = new Layout(sorted, key)));
    }
    return layout;
  }

  private constructor(types: readonly ComponentType[], key: string, full?: Layout, targetBytes = CHUNK_BYTES) {
    const versionedTypes = types.filter(hasOwnVersion);
    const maskCount = types.filter((type) => type.enableable).length;
    const rowSize = types.reduce((bytes, type) => bytes + getLaneBytes(type), 8);
    const getBytesForRows = (rows: number): number =>
      computeChunkBytes(rows, rowSize, maskCount, versionedTypes.length);

    let capacity = alignUp(targetBytes / rowSize, ROW_MULTIPLE);
    while (capacity > ROW_MULTIPLE && getBytesForRows(capacity) > targetBytes) capacity -= ROW_MULTIPLE;

    let nextLane = ENTITY_LANE_OFFSET + capacity * 8;
    let nextMask = ENTITY_LANE_OFFSET + capacity * rowSize;
    let nextVersion = nextMask + maskCount * computeMaskBytes(capacity);
    // `| 0` keeps these fields V8 small integers, which would otherwise be boxed as doubles.
    this.columns = types.map((type) => {
      const mask = type.enableable ? nextMask : 0;
      const versionOffset = hasOwnVersion(type) ? nextVersion : STRUCTURAL_VERSION_OFFSET;
      const column = { type, offset: nextLane | 0, mask: mask | 0, versionOffset: versionOffset | 0 } satisfies Column;
      nextLane += getLaneBytes(type) * capacity;
      if (type.enableable) nextMask += computeMaskBytes(capacity);
      if (hasOwnVersion(type)) nextVersion += 8;
      return column;
    });

    this.types = types;
    this.key = key;
    this.dataColumns = this.columns.filter((column) => column.type.kind === "data");
    this.maskedColumns = this.columns.filter((column) => column.mask !== 0);
    this.rowSize = rowSize;
    this.capacity = capacity | 0;
    this.chunkBytes = Math.max(targetBytes, 1 << (32 - Math.clz32(getBytesForRows(capacity) - 1)));
    this.isCompact = full !== undefined;
    this.full = full ?? this;
    this.versionCount = versionedTypes.length;
    this.isPlain = types.every((type) => type.plain);
    this.storageKey = `${capacity}:${versionedTypes.map((type) => type.index).join()}`;

    let tableMask = 0;
    while (new Set(types.map((type) => type.index & tableMask)).size < types.length) tableMask = tableMask * 2 + 1;
    this.tableMask = tableMask;
    this.table = Array.from({ length: tableMask + 1 }, () => NO_COLUMN);
    for (const column of this.columns) this.table[column.type.index & tableMask] = column;
  }

  /** The smallest variant whose one chunk holds `rowCount` rows, or the full-size layout if no compact one does. */
  getVariantFor(rowCount: number): Layout {
    const { full } = this;
    if (rowCount > full.capacity) return full;
    const rows = alignUp(Math.max(rowCount, 1), ROW_MULTIPLE);
    const shift =
      32 - Math.clz32(computeChunkBytes(rows, full.rowSize, full.maskedColumns.length, full.versionCount) - 1);
    if (1 << shift >= CHUNK_BYTES) return full;
    return (full.compactVariants[shift] ??= new Layout(full.types, full.key, full, 1 << shift));
  }

  /** The size of the free block that allocating one chunk requires, its alignment included. */
  get allocationBytes(): number {
    return Math.max(this.chunkBytes, CHUNK_ALIGNMENT);
  }

  findColumn(type: ComponentType): Column | undefined {
    const column = this.table[type.index & this.tableMask];
    return column.type === type ? column : undefined;
  }

  getColumn(type: ComponentType): Column {
    const column = this.findColumn(type);
    if (column) return column;
    const names = this.types.map(({ name }) => name).join(", ");
    throw new EcsError("E011", `The archetype (${names}) has no component ${type.name}. Check with has() first.`);
  }

  /** The byte offset of `lane` of `column` from the chunk address. */
  getLaneOffset(column: Column, lane: Lane): number {
    return column.offset + lane.offset * this.capacity;
  }

  getTransitionTo(target: Layout): Transition {
    let transition = this.transitions.get(target);
    if (!transition) this.transitions.set(target, (transition = new Transition(this, target)));
    return transition;
  }
}

/** Drops the layouts, with their generated routines, of types that a hot reload has replaced. */
function evictRetiredLayouts(): void {
  if (registryRevision === registry.revision) return;
  registryRevision = registry.revision;
  for (const [key, { types }] of layouts) if (types.some((type) => type.retired)) layouts.delete(key);
}

function computeMaskBytes(rowCount: number): number {
  return alignUp(getWordCount(rowCount) * 4, 8);
}

function computeChunkBytes(rowCount: number, rowSize: number, maskCount: number, versionCount: number): number {
  return ENTITY_LANE_OFFSET + rowCount * rowSize + maskCount * computeMaskBytes(rowCount) + versionCount * 8;
}

function getLaneBytes(type: ComponentType): number {
  return type.kind === "data" ? type.size : 0;
}

function hasOwnVersion(type: ComponentType): boolean {
  return type.kind === "data" || type.kind === "object" || type.enableable;
}
