// Captures a world as an image. The order of its contents is independent of history, so equal worlds produce equal
// files.
import type { ComponentType } from "../core/schema/component-type.ts";
import { INDEX_MASK, MAX_VERSION } from "../core/schema/entity.ts";
import { SCALAR_SHIFT } from "../core/schema/scalars.ts";
import type { Lane } from "../core/schema/shape.ts";
import { sortByTypeName, compareStrings } from "../core/schema/stored-fields.ts";
import type { Archetype } from "../core/storage/archetype.ts";
import { heap } from "../core/storage/arena.ts";
import type { DynamicBuffer } from "../core/storage/buffers.ts";
import { ENTITY_LANE_OFFSET } from "../core/storage/chunk-header.ts";
import { type EntityTable, RESERVED } from "../core/storage/entity-table.ts";
import type { Column } from "../core/storage/layout.ts";
import type { RelationPairs } from "../core/storage/relation-pairs.ts";
import type { EventChannel } from "../core/world/parts/events.ts";
import type { WorldState } from "../core/world/state.ts";
import { ChunkLane } from "./chunk-lanes.ts";
import type * as I from "./image.ts";
import { ARRAY_CLASSES, sumLengths } from "./image.ts";
import type { Values } from "./migrate-values.ts";

/** Whether an image copies its numeric lanes or references them in the chunks. */
export type LaneStorage = "copied" | "in chunks";

export function captureWorld(state: WorldState, requestedStorage: LaneStorage): I.WorldImage {
  state.validateNotDisposed();
  const { name, clock, rng } = state;
  return {
    ...captureContents(state, undefined, requestedStorage),
    ...captureHandles(state.entities),
    name,
    clock: { ...clock },
    random: rng.state,
    handleTags: state.handleTags.serialize(state.entities),
    streams: state.random.listCurrentStreams().map(([group, stream]) => [group, stream.state]),
    parts: state.parts.captureImages(),
  };
}

/** Captures the data that involves a type that `filter` accepts. Instances and values are referenced, not copied. */
export function captureContents(
  state: WorldState,
  filter?: (type: ComponentType) => boolean,
  requestedStorage: LaneStorage = "copied",
): I.Contents {
  state.jobs?.completeAll();
  const isIncluded = filter ?? (() => true);
  const selectEntries = <V>(
    byType: ReadonlyMap<ComponentType, V>,
    isEmpty: (value: V) => boolean,
  ): [ComponentType, V][] => sortByTypeName(byType).filter(([type, value]) => isIncluded(type) && !isEmpty(value));
  const archetypes = state.archetypes.list.filter(({ count, types }) => count > 0 && (!filter || types.some(filter)));
  // Saving an instance runs user code, which could modify the chunks before they are read.
  const runsUserCode = archetypes.some(({ types }) =>
    types.some(({ kind, options }) => kind === "object" && !options.transient),
  );
  const laneStorage = runsUserCode ? "copied" : requestedStorage;
  return {
    tables: archetypes
      .sort((a, b) => compareStrings(a.key, b.key))
      .map((archetype) => captureTable(archetype, laneStorage)),
    buffers: selectEntries(state.buffers.byType, ({ size }) => size === 0).map((entry) =>
      captureBuffers(state, ...entry),
    ),
    links: selectEntries(state.relations, ({ targets }) => targets.byIndex.size === 0).map((entry) =>
      captureRelationPairs(...entry),
    ),
    singletons: selectEntries(state.singletons.byType, () => false).map(([type, values]) => ({
      type,
      values: values as Values,
    })),
    events: selectEntries(state.events.channels, (c) => c.events.length + c.cursors.size === 0).map((e) =>
      captureEvents(...e),
    ),
  };
}

/** A handle that a command buffer has reserved counts as dead, since the buffer is not saved. */
function captureHandles(table: EntityTable): Pick<I.WorldImage, "slotCount" | "versions" | "free"> {
  const { i32 } = heap;
  const slotCount = table.slotCount;
  const firstWord = table.address >> 2;
  if (slotCount > 0 && areAliveAtOneVersion(firstWord, slotCount)) {
    return { slotCount, versions: Int32Array.of(i32[firstWord] & MAX_VERSION), free: new Int32Array() };
  }
  const versions = new Int32Array(slotCount);
  const mask = MAX_VERSION;
  let deadCount = 0;
  for (let index = 0; index < slotCount; index++) {
    versions[index] = i32[firstWord + index * 2] & mask;
    if (i32[firstWord + index * 2 + 1] <= RESERVED) deadCount++;
  }
  const free = new Int32Array(deadCount);
  const isListed = new Uint8Array(deadCount > 0 ? table.slotCount : 0);
  let count = 0;
  for (let index = table.firstFree; index >= 0; index = -2 - table.getLocation(index)) {
    free[count++] = index;
    versions[index]--;
    isListed[index] = 1;
  }
  for (let index = 0; count < deadCount; index++)
    if (table.getLocation(index) <= 0 && !isListed[index]) free[count++] = index;
  return { slotCount, versions, free };
}

function areAliveAtOneVersion(firstWord: number, slotCount: number): boolean {
  const { i32 } = heap;
  const [version, mask, reserved] = [i32[firstWord], MAX_VERSION | 0, RESERVED | 0];
  for (let slot = firstWord, end = firstWord + slotCount * 2; slot < end; slot = (slot + 2) | 0) {
    if (((i32[slot] ^ version) & mask) !== 0 || i32[(slot + 1) | 0] <= reserved) return false;
  }
  return true;
}

function captureTable(archetype: Archetype, requestedStorage: LaneStorage): I.TableImage {
  const entities = new Int32Array(archetype.count);
  archetype.addresses.forEach((chunk, chunkIndex) => readIndices(chunk, entities, chunkIndex * archetype.rowsPerChunk));
  const columns = archetype.layout.columns.map((column) =>
    captureColumn(archetype, column, entities, requestedStorage),
  );
  return { entities, columns };
}

function readIndices(chunk: number, entities: Int32Array, row: number): void {
  const { f64, i32 } = heap;
  const firstWord = (chunk + ENTITY_LANE_OFFSET) >> 3;
  const mask = INDEX_MASK | 0;
  for (let i = 0, rows = i32[chunk >> 2]; i < rows; i++) entities[(row + i) | 0] = f64[(firstWord + i) | 0] & mask;
}

function captureColumn(
  archetype: Archetype,
  column: Column,
  entities: Int32Array,
  laneStorage: LaneStorage,
): I.ColumnImage {
  const { type } = column;
  const { store, layout } = archetype;
  const createChunkLane = (lane: Lane): ChunkLane =>
    new ChunkLane(archetype, lane.scalar, layout.getLaneOffset(column, lane));
  const staysInChunks = (lane: Lane): boolean => laneStorage === "in chunks" && !lane.rules.isRef;
  const lanes = type.kind === "data" ? type.lanes : undefined;
  return {
    type,
    lanes: lanes?.map((lane) =>
      staysInChunks(lane) ? undefined : decodeReferences(store.refs, lane, createChunkLane(lane).toArray()),
    ),
    inChunks: lanes?.map((lane) => (staysInChunks(lane) ? createChunkLane(lane) : undefined)),
    shared: archetype.findSharedValue(type)?.values as Values | undefined,
    instances: type.kind === "object" ? Array.from(entities, (index) => store.objects.get(type, index)!) : undefined,
    enabled: column.mask === 0 ? undefined : captureMask(archetype, column.mask),
  };
}

function decodeReferences(refs: WorldState["refs"], lane: Lane, cells: I.Cells): I.Cells {
  if (!lane.rules.isRef) return cells;
  const values: unknown[] = [];
  for (let row = 0; row < cells.length; row++) values.push(lane.rules.decode(cells[row] as number, lane.leaf, refs));
  return values;
}

/** `rowsPerChunk` is a multiple of 8, so each chunk's mask is byte-aligned. */
function captureMask({ addresses, count, rowsPerChunk }: Archetype, mask: number): Uint8Array | undefined {
  const bits = new Uint8Array((count + 7) >> 3);
  const bytesPerChunk = rowsPerChunk >> 3;
  for (let offset = 0; offset < bits.length; offset++)
    bits[offset] = heap.u8[addresses[Math.floor(offset / bytesPerChunk)] + mask + (offset % bytesPerChunk)];
  if (count % 8 !== 0) bits[bits.length - 1] |= -1 << (count % 8);
  return bits.every((byte) => byte === 0xff) ? undefined : bits;
}

function captureBuffers(state: WorldState, type: ComponentType, byIndex: Map<number, DynamicBuffer>): I.BuffersImage {
  const owners = Int32Array.from(byIndex.keys()).sort();
  const buffers = Array.from(owners, (index) => byIndex.get(index)!);
  const lengths = Int32Array.from(buffers, ({ length }) => length);
  const lanes = type.lanes.map((lane) => {
    const shift = SCALAR_SHIFT[lane.scalar];
    const view = heap[lane.scalar];
    const cells = new ARRAY_CLASSES[lane.scalar](sumLengths(lengths));
    let row = 0;
    for (const { address, length, stride } of buffers) {
      for (let i = 0; i < length; i++) cells[row++] = view[(address + i * stride + lane.offset) >> shift];
    }
    return decodeReferences(state.refs, lane, cells);
  });
  return { type, owners, lengths, lanes };
}

function captureRelationPairs(type: ComponentType, links: RelationPairs): I.RelationImage {
  const sources: number[] = [];
  const targets: number[] = [];
  for (const source of Int32Array.from(links.targets.byIndex.keys()).sort()) {
    for (const target of links.targets.listMembers(source)) {
      sources.push(source);
      targets.push(target & INDEX_MASK);
    }
  }
  return { type, sources: Int32Array.from(sources), targets: Int32Array.from(targets) };
}

function captureEvents(type: ComponentType, channel: EventChannel): I.EventsImage {
  const toEventIndex = (sequence: number): number => Math.max(0, sequence - channel.first);
  return {
    type,
    events: [...channel.events] as Values[],
    cursors: [...channel.cursors.keys()].sort().map((reader) => [reader, toEventIndex(channel.cursors.get(reader)!)]),
    frameStart: toEventIndex(channel.frameStart),
    ripeAtNextStep: toEventIndex(channel.expiresAtNextStep),
  };
}
