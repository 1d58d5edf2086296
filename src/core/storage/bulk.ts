// Bulk row operations, which process one lane of one chunk at a time.
import { type Entity, INDEX_MASK } from "../schema/entity.ts";
import { type Views, SCALAR_SHIFT } from "../schema/scalars.ts";
import type { Archetype } from "./archetype.ts";
import { copyBytes, heap, validateFreeBytes } from "./arena.ts";
import { setBit, setBits, testBit } from "./bits.ts";
import { CHUNK_MASK, ENTITY_LANE_OFFSET, ROW_MASK } from "./chunk-header.ts";
import type { Column, Layout } from "./layout.ts";
import { type LanePair, VIEW_BY_SHIFT } from "./row-code.ts";
import type { Store } from "./store.ts";

/** Up to this many elements, a loop is faster than the call of `fill`. */
const MAX_LOOP_FILL = 8;

/** Receives the first location and the length of each run of new rows in one chunk. */
export type RunVisitor = (firstLocation: number, rowCount: number) => void;

/** Returns a visitor that writes the same values to `columns` in every row. `initRow` writes them to a single row. */
export function createRowFiller(
  layout: Layout,
  columns: readonly Column[],
  initRow: (location: number) => void,
): RunVisitor {
  let templateLocation = 0;
  let templateRowCount = 0;
  return (firstLocation, rowCount) => {
    // On shared memory, copying an already filled run is several times faster than `fill`.
    const canCopy = rowCount <= templateRowCount;
    if (!canCopy) initRow(firstLocation);
    for (const column of columns) {
      for (const lane of column.type.kind === "data" ? column.type.lanes : []) {
        const shift = SCALAR_SHIFT[lane.scalar];
        const offset = layout.getLaneOffset(column, lane);
        const to = getLaneAddress(firstLocation, offset, shift);
        const view = heap[VIEW_BY_SHIFT[shift]];
        if (canCopy) copyBytes(to, getLaneAddress(templateLocation, offset, shift), rowCount << shift);
        else repeatElement(view, to >> shift, rowCount);
      }
    }
    if (canCopy) return;
    templateLocation = firstLocation;
    templateRowCount = rowCount;
  };
}

/** Copies `view[start]` to the next `count - 1` elements. */
function repeatElement(view: Views[(typeof VIEW_BY_SHIFT)[number]], start: number, count: number): void {
  if (count > MAX_LOOP_FILL) view.fill(view[start], start + 1, start + count);
  else for (let i = 1; i < count; i++) view[start + i] = view[start];
}

function getLaneAddress(location: number, offset: number, shift: number): number {
  return (location & CHUNK_MASK) + offset + ((location & ROW_MASK) << shift);
}

/**
 * Throws, before anything is allocated, if `count` entities in each of `layouts` exceed the entity limit or the arena.
 */
export function validateCapacity({ entities }: Store, layouts: readonly Layout[], count: number): void {
  entities.validateCount(count * layouts.length);
  let bytes = 0;
  for (const { full } of layouts) bytes += Math.floor(count / full.capacity) * full.chunkBytes;
  validateFreeBytes(bytes);
}

/** Reserves slots and rows for `count` entities, or throws and releases what it allocated. */
function prepareEntities(archetype: Archetype, count: number): void {
  const { entities } = archetype.store;
  const { capacity } = entities;
  entities.ensureCapacity(count);
  try {
    archetype.prepareAppend(count);
  } catch (error) {
    entities.shrink(capacity);
    throw error;
  }
}

/** Appends `count` uninitialized rows. `visit` also receives the number of rows in the earlier runs. */
export function appendRuns(
  archetype: Archetype,
  count: number,
  visit: (firstLocation: number, rowCount: number, rowsBefore: number) => void,
): void {
  for (let rowsBefore = 0; rowsBefore < count;) {
    const firstLocation = archetype.appendRun(count - rowsBefore);
    const rowCount = archetype.tailRows - (firstLocation & ROW_MASK);
    visit(firstLocation, rowCount, rowsBefore);
    rowsBefore += rowCount;
  }
}

/** Creates `count` entities with every component enabled. `fill` initializes their values. */
export function appendEntities(archetype: Archetype, count: number, fill: RunVisitor): Entity[] {
  const { entities } = archetype.store;
  prepareEntities(archetype, count);
  // oxlint-disable-next-line unicorn/no-new-array -- sized once; Array.from would dominate the cost
  const created = new Array<Entity>(count);
  appendRuns(archetype, count, (firstLocation, rowCount, rowsBefore) => {
    entities.allocateRun(
      firstLocation,
      rowCount,
      getLaneAddress(firstLocation, ENTITY_LANE_OFFSET, 3) >> 3,
      created,
      rowsBefore,
    );
    for (const { mask } of archetype.layout.maskedColumns)
      setBits((firstLocation & CHUNK_MASK) + mask, firstLocation & ROW_MASK, rowCount);
    fill(firstLocation, rowCount);
  });
  return created;
}

/** Destroys all entities of `archetype`, which must be plain and have no attachments. */
export function destroyRows(archetype: Archetype): void {
  const { addresses, store } = archetype;
  // In reverse, so that the free list returns the indices in row order.
  for (let position = addresses.length - 1; position >= 0; position--) {
    const chunk = addresses[position];
    store.entities.freeRun((chunk + ENTITY_LANE_OFFSET) >> 3, heap.i32[chunk >> 2]);
  }
  archetype.clear();
}

export function hasAttachedEntities({ addresses, store }: Archetype): boolean {
  const hasAttachedRow = (chunk: number): boolean => {
    const laneStart = (chunk + ENTITY_LANE_OFFSET) >> 3;
    for (let row = heap.i32[chunk >> 2] - 1; row >= 0; row--) {
      if (store.entities.isAttached(heap.f64[laneStart + row] & INDEX_MASK)) return true;
    }
    return false;
  };
  return store.entities.hasAttachments && addresses.some(hasAttachedRow);
}

/** Moves every row of `source` to `target`. `fill` initializes a component that only `target` has. */
export function moveRows(source: Archetype, target: Archetype, fill: RunVisitor | undefined): void {
  target.reserveRows(source.count);
  if (source.layout.storageKey === target.layout.storageKey) transferChunks(source, target);
  if (source.count === 0) return;
  const { lanes } = source.layout.getTransitionTo(target.layout);
  target.prepareAppend(source.count);
  for (const chunk of source.addresses) {
    appendRuns(target, heap.i32[chunk >> 2], (firstLocation, rowCount, rowsBefore) => {
      copyRun(source.layout, target.layout, lanes, chunk + rowsBefore, firstLocation, rowCount);
      target.store.entities.setRunLocations(
        firstLocation,
        rowCount,
        getLaneAddress(firstLocation, ENTITY_LANE_OFFSET, 3) >> 3,
      );
      fill?.(firstLocation, rowCount);
    });
  }
  source.clear();
}

/**
 * Transfers chunks between archetypes with identical byte layouts, without moving rows. Only an archetype's last chunk
 * may be partially filled, so if both have a partial chunk, `source` retains its own.
 */
function transferChunks(source: Archetype, target: Archetype): void {
  const popPartialChunk = (archetype: Archetype): number =>
    archetype.tailRows < archetype.rowsPerChunk ? archetype.popChunk() : 0;
  const pushChunk = (archetype: Archetype, chunk: number): void => {
    if (chunk !== 0) archetype.pushChunk(chunk, heap.i32[chunk >> 2]);
  };
  const sourceTail = popPartialChunk(source);
  const targetTail = popPartialChunk(target);
  const fullChunks: number[] = [];
  while (source.addresses.length > 0) fullChunks.push(source.popChunk());
  while (fullChunks.length > 0) pushChunk(target, fullChunks.pop()!);
  pushChunk(target, targetTail);
  pushChunk(targetTail === 0 ? target : source, sourceTail);
}

function copyRun(
  source: Layout,
  target: Layout,
  lanes: readonly LanePair[],
  from: number,
  to: number,
  rowCount: number,
): void {
  const fromChunk = from & CHUNK_MASK;
  const fromRow = from & ROW_MASK;
  const toChunk = to & CHUNK_MASK;
  const toRow = to & ROW_MASK;
  for (const lane of lanes) {
    copyBytes(
      getLaneAddress(to, lane.to, lane.shift),
      getLaneAddress(from, lane.from, lane.shift),
      rowCount << lane.shift,
    );
  }
  for (const { type, mask } of target.maskedColumns) {
    const sourceColumn = source.findColumn(type);
    if (!sourceColumn) setBits(toChunk + mask, toRow, rowCount);
    else
      for (let i = 0; i < rowCount; i++)
        setBit(toChunk + mask, toRow + i, testBit(fromChunk + sourceColumn.mask, fromRow + i));
  }
}
