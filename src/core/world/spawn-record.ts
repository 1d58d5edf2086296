// Records which entities start-up code created, so that a hot reload can return the same handles to its next version.
import { type Entity, INDEX_MASK, VERSION_UNIT } from "../schema/entity.ts";
import { SCALAR_SHIFT } from "../schema/scalars.ts";
import { hashString, computeValueKey } from "../schema/struct.ts";
import { type Archetype, getArchetypeAt } from "../storage/archetype.ts";
import { heap } from "../storage/arena.ts";
import { CHUNK_MASK, ROW_MASK } from "../storage/chunk-header.ts";
import type { Store } from "../storage/store.ts";

/** Parallel lists, in the order of creation. The hashes describe each entity at the end of the start-up code. */
export interface SpawnRecord {
  readonly handles: Entity[];
  /** A hash of the entity's component names. */
  readonly typeHashes: number[];
  /** A hash of its strings, or 0 if it has none. */
  readonly stringHashes: number[];
  /** A hash of its component names and all values except handles. */
  readonly valueHashes: number[];
  /** The number of handles that the last run created. The others are from earlier versions of the code. */
  readonly activeCount: number;
}

export const NO_SPAWNS: SpawnRecord = {
  handles: [],
  typeHashes: [],
  stringHashes: [],
  valueHashes: [],
  activeCount: 0,
};

/** The state of the entity table before start-up code runs. */
export interface SpawnCheckpoint {
  readonly freeHandles: readonly Entity[];
  readonly usedCount: number;
}

export const EMPTY_WORLD: SpawnCheckpoint = { freeHandles: [], usedCount: 0 };

export function createSpawnCheckpoint({ entities }: Store): SpawnCheckpoint {
  const freeHandles: Entity[] = [];
  for (let index = entities.firstFree; index >= 0; index = -2 - entities.getLocation(index)) {
    freeHandles.push(entities.getHandle(index));
  }
  return { freeHandles, usedCount: entities.slotCount };
}

export function recordSpawns(store: Store, { freeHandles, usedCount }: SpawnCheckpoint): SpawnRecord {
  const { entities } = store;
  const handles = freeHandles.filter((handle) => {
    const index = handle & INDEX_MASK;
    return index < entities.slotCount && (entities.getLocation(index) >= 0 || entities.getHandle(index) !== handle);
  });
  for (let index = usedCount; index < entities.slotCount; index++) handles.push(VERSION_UNIT + index);
  if (handles.length === 0) return NO_SPAWNS;
  store.jobs?.completeAll();
  const record: SpawnRecord = {
    handles,
    typeHashes: [],
    stringHashes: [],
    valueHashes: [],
    activeCount: handles.length,
  };
  const hashers = new Map<Archetype, RowHasher>();
  for (const handle of handles) {
    const location = entities.getLocation(handle & INDEX_MASK);
    if (location <= 0) {
      for (const hashes of [record.typeHashes, record.stringHashes, record.valueHashes]) hashes.push(0);
      continue;
    }
    const archetype = getArchetypeAt(location);
    if (!hashers.has(archetype)) hashers.set(archetype, createRowHasher(archetype, record));
    hashers.get(archetype)!(location);
  }
  return record;
}

type RowHasher = (location: number) => void;

const FLOAT = new Float64Array(1);
const FLOAT_WORDS = new Int32Array(FLOAT.buffer);

function mixHash(seed: number, word: number): number {
  const hash = Math.imul(seed ^ word, 0x9e3779b1);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca77);
}

/** Hashes are sums over the values that are not zero, so reordering fields or adding an empty one changes none. */
function createRowHasher({ layout, shared, store }: Archetype, record: SpawnRecord): RowHasher {
  const typeHash = layout.types.reduce((sum, { name }) => (sum + hashString(name)) | 0, 1);
  const sharedHash = shared.reduce((sum, { values }) => (sum + hashString(computeValueKey(values))) | 0, typeHash);
  const objectTypes = layout.types.filter(({ kind }) => kind === "object");
  const lanes = layout.dataColumns.flatMap((column) =>
    column.type.lanes
      .filter(({ leaf }) => leaf.kind !== "entity" && leaf.kind !== "blob")
      .map((lane) => ({
        scalar: lane.scalar,
        shift: SCALAR_SHIFT[lane.scalar],
        isString: lane.rules.isRef,
        offset: layout.getLaneOffset(column, lane),
        seed: hashString([column.type.name, ...lane.path].join()),
      })),
  );
  let [stringHash, numberHash] = [0, 0];
  const addValue = (seed: number, value: unknown): void => {
    if (!value) return;
    if (typeof value === "string") stringHash = (stringHash + mixHash(seed, hashString(value))) | 0;
    else if (typeof value === "number") {
      FLOAT[0] = value;
      numberHash = (numberHash + mixHash(mixHash(seed, FLOAT_WORDS[0]), FLOAT_WORDS[1])) | 0;
    }
  };
  return (location) => {
    stringHash = numberHash = 0;
    for (const { scalar, shift, isString, offset, seed } of lanes) {
      const cell = heap[scalar][(((location & CHUNK_MASK) + offset) >> shift) + (location & ROW_MASK)];
      addValue(seed, isString ? store.refs.values[cell] : cell);
    }
    for (const type of objectTypes) {
      const instance = store.objects.get(type, store.getEntityAt(location) & INDEX_MASK)!;
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(instance))) {
        addValue(hashString(key), value);
      }
    }
    record.typeHashes.push(typeHash);
    record.stringHashes.push(stringHash);
    record.valueHashes.push((sharedHash + stringHash + numberHash) | 0);
  };
}
