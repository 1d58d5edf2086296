// A world as plain arrays, independent of the arena. Both file formats read and write images, and migration converts
// them.
import type { ComponentType } from "../core/schema/component-type.ts";
import type { Refs } from "../core/schema/field-kinds.ts";
import type { Scalar } from "../core/schema/scalars.ts";
import { type Lane, mapShape, getValueAtPath } from "../core/schema/shape.ts";
import type { LaneArray } from "../core/storage/chunk.ts";
import type { ClockValues } from "../core/world/parts/clock.ts";
import type { PartImage } from "../core/world/parts/pending-images.ts";
import type { ChunkLane } from "./chunk-lanes.ts";
import type { Values } from "./migrate-values.ts";

/** A lane's value in each row, or one value for all rows. Strings and blobs are stored as values, not as ids. */
export type Cells = LaneArray | unknown[];

/** Indexed by `Lane.index`. An undefined entry means the lane's default value. */
export type LaneCells = (Cells | undefined)[];

export interface ColumnImage {
  readonly type: ComponentType;
  /** `lanes` is set for a data component, `shared` for a shared component, and `instances` for an object component. */
  readonly lanes?: LaneCells;
  readonly shared?: Values;
  readonly instances?: readonly object[];
  /** Only when writing a binary save: the numeric lanes, which are then undefined in `lanes`. */
  readonly inChunks?: readonly (ChunkLane | undefined)[];
  /** One bit per row. Undefined if all rows are enabled. */
  readonly enabled?: Uint8Array;
}

/** One archetype. In all images, an entity is represented by its index. */
export interface TableImage {
  readonly entities: Int32Array;
  readonly columns: readonly ColumnImage[];
}

/** All buffers of one type, with their elements concatenated. */
export interface BuffersImage {
  readonly type: ComponentType;
  readonly owners: Int32Array;
  readonly lengths: Int32Array;
  readonly lanes: LaneCells;
}

export interface RelationImage {
  readonly type: ComponentType;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
}

export interface SingletonImage {
  readonly type: ComponentType;
  readonly values: Values;
}

/** Positions are indices into `events`. The property names are keys of the save format. */
export interface EventsImage {
  readonly type: ComponentType;
  readonly events: readonly Values[];
  readonly cursors: readonly (readonly [reader: string, next: number])[];
  readonly frameStart: number;
  readonly ripeAtNextStep: number;
}

/** All data that belongs to a component type. */
export interface Contents {
  readonly tables: readonly TableImage[];
  readonly buffers: readonly BuffersImage[];
  readonly links: readonly RelationImage[];
  readonly singletons: readonly SingletonImage[];
  readonly events: readonly EventsImage[];
}

export interface WorldImage extends Contents {
  readonly name: string;
  readonly clock: ClockValues;
  readonly random: bigint;
  /** From `HandleTags.serialize`. */
  readonly handleTags?: readonly number[];
  /** The groups' generators that were forked for the current tick. */
  readonly streams: readonly (readonly [group: string, state: bigint])[];
  /** The state of features' parts. */
  readonly parts: readonly PartImage[];
  /** The number of allocated entity indices. */
  readonly slotCount: number;
  /** The last issued version of each index, or one version for all indices. */
  readonly versions: Int32Array;
  /** The unused indices, in reuse order. */
  readonly free: Int32Array;
}

interface ArrayClass {
  new (length: number): LaneArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): LaneArray;
  readonly BYTES_PER_ELEMENT: number;
}

export const ARRAY_CLASSES: Readonly<Record<Scalar, ArrayClass>> = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};

const NO_REFS = undefined as unknown as Refs;

export function createCells(lane: Lane, length: number): Cells {
  return lane.rules.isRef ? Array.from({ length }) : new ARRAY_CLASSES[lane.scalar](length);
}

export function readCell(lane: Lane, cells: Cells | undefined, row: number): unknown {
  if (cells === undefined) return lane.leaf.default;
  const cell = cells[cells.length === 1 ? 0 : row];
  return lane.rules.isRef ? cell : lane.rules.decode(cell as number, lane.leaf, NO_REFS);
}

/** `value` must be valid for `lane`. */
export function writeCell(lane: Lane, cells: Cells, row: number, value: unknown): void {
  cells[row] = lane.rules.isRef ? value : lane.rules.encode(value, lane.leaf, NO_REFS);
}

export function readRow(type: ComponentType, lanes: LaneCells, row: number): Values {
  return mapShape(type.root, (lane) => readCell(lane, lanes[lane.index], row)) as Values;
}

/** Creates the lanes of `count` rows. `getValues` must return a value for every field. */
export function createLanesFromRows(
  type: ComponentType,
  count: number,
  getValues: (row: number) => unknown,
): LaneCells {
  const lanes = type.lanes.map((lane) => createCells(lane, count));
  for (let row = 0; row < count; row++) {
    const values = getValues(row);
    for (const lane of type.lanes) writeCell(lane, lanes[lane.index], row, getValueAtPath(values, lane.path));
  }
  return lanes;
}

export function getVersion({ versions }: WorldImage, index: number): number {
  return versions[versions.length === 1 ? 0 : index];
}

export function isRowEnabled(enabled: Uint8Array | undefined, row: number): boolean {
  return enabled === undefined || (enabled[row >> 3] & (1 << (row & 7))) !== 0;
}

export function sumLengths(lengths: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < lengths.length; i++) sum += lengths[i];
  return sum;
}

/** Returns the types that the contents reference directly. */
export function collectTypes({ tables, buffers, links, singletons, events }: Contents): Set<ComponentType> {
  const parts = [...tables.flatMap(({ columns }) => columns), ...buffers, ...links, ...singletons, ...events];
  return new Set(parts.map(({ type }) => type));
}
