import { type ComponentType, getComponentType } from "../schema/component-type.ts";
import { mapShape, getValueAtPath } from "../schema/shape.ts";
import { deepFreeze, computeValueKey } from "../schema/struct.ts";
import type { AnyComponent } from "../schema/types.ts";
import { CHUNK_SHIFT, allocate, allocateAligned, copyBytes, heap, release, validateFreeBytes } from "./arena.ts";
import { getWordCount } from "./bits.ts";
import {
  ARCHETYPE_OFFSET,
  CHUNK_ALIGNMENT,
  CHUNK_ALIGNMENT_SHIFT,
  ENTITY_LANE_OFFSET,
  POSITION_OFFSET,
  RESTORED_OFFSET,
  STRUCTURAL_VERSION_OFFSET,
} from "./chunk-header.ts";
import { Chunk, clearBounds } from "./chunk.ts";
import type { Column, Layout } from "./layout.ts";
import type { Transition } from "./row-routines.ts";
import type { Store } from "./store.ts";

export interface SharedValue {
  readonly type: ComponentType;
  readonly values: object;
  /** Equal for equal values of one type. */
  readonly key: string;
}

/** `values` must contain every field. */
export function createSharedValue(type: ComponentType, values: unknown): SharedValue {
  const valueKey = computeValueKey(values);
  // -0 equals 0, so the two must share chunks. Searching the key first is faster than reading each lane.
  if (valueKey.includes("-0") && type.lanes.some(({ path }) => Object.is(getValueAtPath(values, path), -0))) {
    return createSharedValue(
      type,
      mapShape(type.root, ({ path }) => (getValueAtPath(values, path) === 0 ? 0 : getValueAtPath(values, path))),
    );
  }
  return { type, values: values as object, key: type.quotedName + valueKey };
}

/** An archetype graph edge: the target of adding or removing `type`, and the routines that move a row there. */
export interface Edge {
  readonly type: ComponentType;
  readonly target: Archetype;
  readonly transition: Pick<Transition, "move" | "add">;
}

const NO_EDGE = { type: undefined, target: undefined, transition: undefined } as unknown as Edge;

/** The archetype of each 16 KB block. Chunk headers all map to one cache set, so this table is faster to read. */
const owners: (Archetype | undefined)[] = [];
/** The same for compact chunks, several of which share a block. A separate table keeps `owners` dense. */
const compactOwners: (Archetype | undefined)[] = [];

export function getArchetypeAt(location: number): Archetype {
  return owners[location >> CHUNK_SHIFT] ?? compactOwners[location >> CHUNK_ALIGNMENT_SHIFT]!;
}

function setOwner(address: number, { isCompact }: Layout, owner: Archetype | undefined): void {
  const table = isCompact === true ? compactOwners : owners;
  const index = address >> (isCompact === true ? CHUNK_ALIGNMENT_SHIFT : CHUNK_SHIFT);
  while (table.length <= index) table.push(undefined);
  table[index] = owner;
}

/** The entities that have one exact set of components and shared values. Every chunk but the last is full. */
export class Archetype {
  /** @internal The index in the world's archetype list. It changes when empty archetypes are reclaimed. */
  id: number;
  /** @internal */
  readonly store: Store;
  /**
   * @internal Adding rows replaces a compact layout with a larger one and relocates the rows: read it after
   * `reserveRows`.
   */
  layout: Layout;
  /** @internal */
  readonly shared: readonly SharedValue[];
  /**
   * @internal Identifies the components and shared values. Queries iterate in key order, which is independent of
   * creation order.
   */
  readonly key: string;
  /** The capacity of one chunk. Read it again after a structural change. */
  rowsPerChunk: number;
  /** @internal The address of each chunk. */
  readonly addresses: number[] = [];
  /**
   * @internal The address and the row count of the last chunk. Without a chunk, `tailRows` is the capacity, so that
   * `appendRow` allocates one.
   */
  tail = 0;
  /** @internal */
  tailRows: number;

  /** @internal */
  readonly edges = new Map<ComponentType | string, Edge>();
  /** @internal The most recent edges that added and removed a plain component. They save most changes a map lookup. */
  lastAdd = NO_EDGE;
  /** @internal */
  lastRemove = NO_EDGE;
  private readonly chunkObjects: Chunk[] = [];

  /** @internal */
  constructor(store: Store, id: number, key: string, layout: Layout, shared: readonly SharedValue[]) {
    this.id = id;
    this.store = store;
    this.layout = layout;
    this.shared = shared;
    // All entities of the archetype share these objects.
    for (const { values } of shared) deepFreeze(values);
    this.key = key;
    this.rowsPerChunk = this.tailRows = layout.capacity;
  }

  /** The component types, sorted by name. */
  get types(): readonly ComponentType[] {
    return this.layout.types;
  }

  /** The size of a row in bytes, including the entity handle. */
  get rowSize(): number {
    return this.layout.rowSize;
  }

  /** The number of entities. */
  get count(): number {
    return (this.addresses.length - 1) * this.rowsPerChunk + this.tailRows;
  }

  /** The chunks, in iteration order. */
  get chunks(): Chunk[] {
    return this.addresses.map((_, position) => (this.chunkObjects[position] ??= new Chunk(this, position)));
  }

  /** Returns whether its entities have `component`. */
  has(component: AnyComponent): boolean {
    return this.layout.findColumn(getComponentType(component)) !== undefined;
  }

  /** Returns the offsets of `component` in a chunk. Throws if the archetype lacks it. */
  column(component: AnyComponent): Column {
    return this.layout.getColumn(getComponentType(component));
  }

  /**
   * Returns the byte offset of each lane of `component` from the chunk address, by field path: `{ "pos.x": 2560, … }`.
   */
  laneOffsets(component: AnyComponent): Record<string, number> {
    const column = this.column(component);
    const lanes = column.type.kind === "data" ? column.type.lanes : [];
    return Object.fromEntries(lanes.map((lane) => [lane.path.join("."), this.layout.getLaneOffset(column, lane)]));
  }

  /** @internal */
  findSharedValue(type: ComponentType): SharedValue | undefined {
    return this.shared.find((value) => value.type === type);
  }

  /** @internal Grows a compact chunk to hold `rowCount` more rows. A compact archetype never has a second chunk. */
  reserveRows(rowCount: number): void {
    if (this.layout.isCompact && this.count + rowCount > this.rowsPerChunk)
      this.growTo(this.layout.getVariantFor(this.count + rowCount));
  }

  /** @internal Switches an archetype that has no chunk to another variant of its layout. */
  setLayout(layout: Layout): void {
    this.layout = layout;
    this.rowsPerChunk = this.tailRows = layout.capacity;
    this.store.archetypes.recordLayoutChange(this);
  }

  /** @internal Appends an uninitialized row, and returns its location. */
  appendRow(): number {
    if (this.tailRows === this.rowsPerChunk) {
      this.reserveRows(1);
      if (this.tailRows === this.rowsPerChunk) this.addChunk();
    }
    const row = this.tailRows;
    this.resizeTail(row + 1);
    return this.tail + row;
  }

  /**
   * @internal Appends up to `maxRows` rows within one chunk, and returns the location of the first. The run ends at
   * `tailRows`.
   */
  appendRun(maxRows: number): number {
    this.reserveRows(maxRows);
    const firstLocation = this.appendRow();
    this.resizeTail(Math.min(this.rowsPerChunk, this.tailRows + maxRows - 1));
    return firstLocation;
  }

  /** @internal Appends an empty chunk. The previous chunk must be full. */
  addChunk(): void {
    const { chunkBytes, columns, isCompact } = this.layout;
    const address = isCompact === true ? allocateAligned(chunkBytes, CHUNK_ALIGNMENT) : allocate(chunkBytes);
    for (let i = 0; i < columns.length; i++) heap.f64[(address + columns[i].versionOffset) >> 3] = 0;
    heap.f64[(address + RESTORED_OFFSET) >> 3] = 0;
    clearBounds(address);
    this.pushChunk(address, 0);
  }

  /** @internal */
  releaseLastChunk(): void {
    release(this.popChunk(), this.layout.chunkBytes);
  }

  /**
   * @internal Appends or removes rows at the end. New rows are uninitialized, and the caller must update the entity
   * table.
   */
  resize(rowCount: number): void {
    while (this.count > rowCount && this.count - this.tailRows >= rowCount)
      release(this.popChunk(), this.layout.chunkBytes);
    if (this.count > rowCount) this.resizeTail(this.tailRows - (this.count - rowCount));
    while (this.count < rowCount) this.appendRun(rowCount - this.count);
  }

  /**
   * @internal Throws E014 if there is no memory for `rowCount` more rows, so that appending them cannot fail partway.
   */
  prepareAppend(rowCount: number): void {
    const missingRows = rowCount - (this.rowsPerChunk - this.tailRows);
    if (missingRows <= 0) return;
    const { full } = this.layout;
    validateFreeBytes(Math.floor(missingRows / full.capacity) * full.chunkBytes);
    this.reserveRows(rowCount);
    const { allocationBytes } = this.layout;
    const blocks: number[] = [];
    try {
      for (let freeRows = this.rowsPerChunk - this.tailRows; freeRows < rowCount; freeRows += this.rowsPerChunk) {
        blocks.push(allocate(allocationBytes));
      }
    } finally {
      while (blocks.length > 0) release(blocks.pop()!, allocationBytes);
    }
  }

  /**
   * @internal Takes ownership of the chunk at `address`, which has this layout, as the last chunk. The previous chunk
   * must be full.
   */
  pushChunk(address: number, rowCount: number): void {
    setOwner(address, this.layout, this);
    heap.i32[(address + ARCHETYPE_OFFSET) >> 2] = this.id;
    heap.i32[(address + POSITION_OFFSET) >> 2] = this.addresses.push(address) - 1;
    this.tail = address;
    this.tailRows = 0;
    this.resizeTail(rowCount);
    this.store.chunkEpoch++;
  }

  /** @internal Detaches the last chunk without freeing it, and returns its address. */
  popChunk(): number {
    const address = this.addresses.pop()!;
    setOwner(address, this.layout, undefined);
    this.store.entityCount -= this.tailRows;
    this.store.version++;
    this.tail = this.addresses.length === 0 ? 0 : this.addresses[this.addresses.length - 1];
    this.tailRows = this.rowsPerChunk;
    this.store.chunkEpoch++;
    return address;
  }

  /** @internal Frees every chunk. The caller must update the entity table. */
  clear(): void {
    while (this.addresses.length > 0) this.releaseLastChunk();
  }

  /** @internal Assigns `id`, and clears the edges, whose targets may have been reclaimed. */
  setId(id: number): void {
    this.id = id;
    this.clearEdges();
    for (const address of this.addresses) heap.i32[(address + ARCHETYPE_OFFSET) >> 2] = id;
  }

  /** @internal */
  clearEdges(): void {
    this.edges.clear();
    this.lastAdd = this.lastRemove = NO_EDGE;
  }

  /** Copies the compact chunk, if there is one, to a chunk of the larger variant `layout`. */
  private growTo(layout: Layout): void {
    const { count, layout: oldLayout, tail: oldAddress } = this;
    if (oldAddress === 0) return this.setLayout(layout);
    const address = allocateAligned(layout.chunkBytes, CHUNK_ALIGNMENT);
    copyBytes(address, oldAddress, ENTITY_LANE_OFFSET);
    for (const { from, to, shift } of oldLayout.getTransitionTo(layout).lanes)
      copyBytes(address + to, oldAddress + from, count << shift);
    layout.columns.forEach(({ mask, versionOffset }, index) => {
      const oldColumn = oldLayout.columns[index];
      if (mask !== 0) copyBytes(address + mask, oldAddress + oldColumn.mask, getWordCount(count) * 4);
      copyBytes(address + versionOffset, oldAddress + oldColumn.versionOffset, 8);
    });
    this.releaseLastChunk();
    this.setLayout(layout);
    this.pushChunk(address, count);
    this.store.entities.setRunLocations(address, count, (address + ENTITY_LANE_OFFSET) >> 3);
  }

  private resizeTail(rowCount: number): void {
    this.store.entityCount += rowCount - this.tailRows;
    this.tailRows = rowCount;
    heap.i32[this.tail >> 2] = rowCount;
    this.store.markChanged(this.tail + STRUCTURAL_VERSION_OFFSET);
  }
}
