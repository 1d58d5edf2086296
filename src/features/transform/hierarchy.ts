// Propagates `WorldTransform` through the `Parent` hierarchy. A child depends on its parent's result, which a job
// cannot express, so this accesses chunks directly. It stores no topological order, so structural changes need no
// rebuild.
import { absent, having, optional } from "../../core/query/terms.ts";
import { DisabledTag, Parent, Prefab } from "../../core/schema/core-components.ts";
import { INDEX_MASK, NULL_ENTITY } from "../../core/schema/entity.ts";
import type { Archetype } from "../../core/storage/archetype.ts";
import { copyBytes, heap } from "../../core/storage/arena.ts";
import {
  CHUNK_ALIGNMENT_SHIFT,
  ENTITY_LANE_OFFSET,
  ROW_MASK,
  STRUCTURAL_VERSION_OFFSET,
} from "../../core/storage/chunk-header.ts";
import { getChangeVersion } from "../../core/storage/chunk.ts";
import { ReusableList } from "../../core/storage/reusable-list.ts";
import type { Store } from "../../core/storage/store.ts";
import type { Feature } from "../../core/world/feature.ts";
import type { World } from "../../core/world/world.ts";
import { LocalTransform, WorldTransform } from "./components.ts";

/** The per-world state that is retained between updates. */
interface PropagationState {
  version: number;
  /** The chunks that contained a parent or a child in the last update. */
  readonly hierarchyChunks: ReusableList<number>;
}

/** The word offsets in a chunk's `chunkCache` entry. A column is an index into a heap view, or 0 if absent. */
const ChunkField = {
  Pass: 0,
  Local: 1,
  World: 2,
  Parent: 3,
  Stride: 4,
  Changed: 5,
  Used: 6,
  Shift: 3,
  Words: 8,
} as const;
const MAX_PASS = 2 ** 30 - 1;

const INACTIVE_TERMS = [optional(DisabledTag), optional(Prefab)];
const WORLD_TRANSFORM_TERMS = [having(WorldTransform), ...INACTIVE_TERMS];
const MISSING_WORLD_TRANSFORM_TERMS = [
  having(LocalTransform),
  having(Parent),
  absent(WorldTransform),
  ...INACTIVE_TERMS,
];

const hierarchyFeature: Feature<PropagationState> = {
  name: "transform-hierarchy",
  createPart: () => ({ version: -1, hierarchyChunks: new ReusableList() }),
};
// Scratch memory, shared by all worlds.
let chunkCache = new Int32Array(0);
/** By entity index: twice the pass that last visited the entity, plus 1 if its transform changed in that pass. */
let entityMarks = new Int32Array(0);
let pass = 0;
const childChunks = new ReusableList<number>();
const pendingLocations: number[] = [];

/**
 * Updates every `WorldTransform`, and adds one to each entity with a `LocalTransform` and a `Parent`. The built-in
 * systems call it. Its cost is negligible if nothing has changed.
 */
export function updateWorldTransforms(world: World): void {
  const store = world.state;
  const missingWorldTransform = world.queries.getConstantQuery(MISSING_WORLD_TRANSFORM_TERMS);
  if (missingWorldTransform.count() > 0) missingWorldTransform.addAll(WorldTransform);
  if (world.queries.getConstantQuery(WORLD_TRANSFORM_TERMS).count() === 0) return;

  const propagation = store.getPart(hierarchyFeature);
  if (propagation.version === store.version) return;
  store.completeJobsFor(LocalTransform.type, false);
  store.completeJobsFor(WorldTransform.type, true);
  beginPass(store);
  for (const archetype of store.archetypes.list) cacheChunks(archetype, propagation.version);
  if (childChunks.some(hasChanged) || propagation.hierarchyChunks.some(hasChanged)) {
    for (let index = 0; index < childChunks.length; index++) propagateChunk(store, childChunks.items[index]);
    propagation.hierarchyChunks.clear();
    for (const archetype of store.archetypes.list) finishChunks(archetype, propagation.hierarchyChunks);
  }
  propagation.version = store.version;
}

function beginPass(store: Store): void {
  const wordCount = (heap.u8.length >> CHUNK_ALIGNMENT_SHIFT) * ChunkField.Words;
  if (chunkCache.length < wordCount) chunkCache = new Int32Array(wordCount);
  if (entityMarks.length < store.entities.slotCount) entityMarks = new Int32Array(store.entities.capacity);
  if (++pass === MAX_PASS) [pass, chunkCache, entityMarks] = [1, chunkCache.fill(0), entityMarks.fill(0)];
  childChunks.clear();
}

function getCacheOffset(location: number): number {
  return (location >> CHUNK_ALIGNMENT_SHIFT) * ChunkField.Words;
}

/** A chunk that no longer belongs to the world counts as changed. */
function hasChanged(chunk: number): boolean {
  return (
    chunkCache[getCacheOffset(chunk) + ChunkField.Pass] !== pass ||
    chunkCache[getCacheOffset(chunk) + ChunkField.Changed] !== 0
  );
}

/** Caches each chunk's column indices and changed flag, and copies `LocalTransform` to `WorldTransform` for roots. */
function cacheChunks({ layout, addresses, store }: Archetype, sinceVersion: number): void {
  const local = layout.findColumn(LocalTransform.type);
  const world = local && layout.findColumn(WorldTransform.type);
  const parent = world && layout.findColumn(Parent.type);
  for (let chunkIndex = 0; chunkIndex < addresses.length; chunkIndex++) {
    const chunk = addresses[chunkIndex];
    let version = local ? getChangeVersion(chunk, local) : heap.f64[(chunk + STRUCTURAL_VERSION_OFFSET) >> 3];
    if (parent) version = Math.max(version, getChangeVersion(chunk, parent));
    const entry = getCacheOffset(chunk);
    chunkCache[entry + ChunkField.Pass] = pass;
    chunkCache[entry + ChunkField.Local] = local ? (chunk + local.offset) >> 2 : 0;
    chunkCache[entry + ChunkField.World] = parent ? (chunk + world.offset) >> 2 : 0;
    chunkCache[entry + ChunkField.Parent] = parent ? (chunk + parent.offset) >> 3 : 0;
    chunkCache[entry + ChunkField.Stride] = layout.capacity;
    chunkCache[entry + ChunkField.Changed] = version > sinceVersion ? 1 : 0;
    chunkCache[entry + ChunkField.Used] = 0;
    if (parent) childChunks.push(chunk);
    else if (world && version > sinceVersion) {
      copyBytes(chunk + world.offset, chunk + local.offset, local.type.size * layout.capacity);
      store.markChanged(chunk + world.versionOffset);
    }
  }
}

/** Marks the written child chunks as changed, and appends all parent and child chunks to `hierarchyChunks`. */
function finishChunks({ layout, addresses, store }: Archetype, hierarchyChunks: ReusableList<number>): void {
  for (let chunkIndex = 0; chunkIndex < addresses.length; chunkIndex++) {
    const chunk = addresses[chunkIndex];
    const hasChildren = chunkCache[getCacheOffset(chunk) + ChunkField.Parent] !== 0;
    const isUsed = chunkCache[getCacheOffset(chunk) + ChunkField.Used] !== 0;
    if (hasChildren || isUsed) hierarchyChunks.push(chunk);
    if (hasChildren && isUsed) store.markChanged(chunk + layout.getColumn(WorldTransform.type).versionOffset);
  }
}

/** Computes each row's world transform after those of its ancestors. An explicit stack allows any depth. */
function propagateChunk(store: Store, chunk: number): void {
  const { f32, f64, i32 } = heap;
  const locations = (store.entities.address >> 2) + 1;
  const cache = chunkCache;
  const marks = entityMarks;
  const visitedMark = pass << 1;
  // Copy to int32 locals, because the bundler turns module-level constants into variables of unknown type.
  const rowMask = ROW_MASK | 0;
  const indexMask = INDEX_MASK | 0;
  const shift = CHUNK_ALIGNMENT_SHIFT | 0;
  const entityLane = ENTITY_LANE_OFFSET | 0;
  const nullEntity = NULL_ENTITY | 0;
  const end = (chunk + i32[chunk >> 2]) | 0;
  let depth = 0;
  for (let next = chunk; next < end || depth > 0;) {
    const location = (depth > 0 ? pendingLocations[--depth] : next++) | 0;
    const row = location & rowMask;
    const index = f64[((((location ^ row) + entityLane) >> 3) + row) | 0] & indexMask;
    if (marks[index] >= visitedMark) continue;
    const entry = (location >> shift) << ChunkField.Shift;
    const parent = f64[(cache[entry | ChunkField.Parent] + row) | 0];
    let changed = cache[entry | ChunkField.Changed];
    let source = 0;
    let sourceStride = 0;
    if (parent !== nullEntity) {
      const parentIndex = parent & indexMask;
      const parentLocation = i32[(locations + (parentIndex << 1)) | 0];
      const parentEntry = (parentLocation >> shift) << ChunkField.Shift;
      source = cache[parentEntry | ChunkField.World];
      if (source === 0) {
        source = cache[parentEntry | ChunkField.Local];
        changed |= cache[parentEntry | ChunkField.Changed];
        cache[parentEntry | ChunkField.Used] = 1;
      } else if (marks[parentIndex] >= visitedMark) {
        changed |= marks[parentIndex] & 1;
      } else {
        pendingLocations[depth++] = location;
        pendingLocations[depth++] = parentLocation;
        continue;
      }
      if (source !== 0) source = (source + (parentLocation & rowMask)) | 0;
      sourceStride = cache[parentEntry | ChunkField.Stride];
    }
    marks[index] = visitedMark | changed;
    if (changed === 0) continue;
    cache[entry | ChunkField.Used] = 1;
    const stride = cache[entry | ChunkField.Stride];
    const local = (cache[entry | ChunkField.Local] + row) | 0;
    const world = (cache[entry | ChunkField.World] + row) | 0;
    if (source !== 0) combineLanes(source, sourceStride, local, world, stride);
    else for (let lane = 0; lane < 8; lane++) f32[world + lane * stride] = f32[local + lane * stride];
  }
}

/** An allocation-free `combineTransforms`. The eight lanes are pos, rot and scale, `stride` apart. */
function combineLanes(a: number, aStride: number, b: number, out: number, stride: number): void {
  const { f32 } = heap;
  // `| 0` avoids V8's overflow checks, and loading each value just before its use reduces register pressure.
  a |= 0;
  b |= 0;
  out |= 0;
  const px = f32[a];
  const py = f32[(a = (a + aStride) | 0)];
  const pz = f32[(a = (a + aStride) | 0)];
  const ax = f32[(a = (a + aStride) | 0)];
  const ay = f32[(a = (a + aStride) | 0)];
  const az = f32[(a = (a + aStride) | 0)];
  const aw = f32[(a = (a + aStride) | 0)];
  const scale = f32[(a + aStride) | 0];

  // Near length 1, one Newton iteration is accurate to f32, and avoids the latency of a division.
  const lengthSquared = ax * ax + ay * ay + (az * az + aw * aw);
  const factor = lengthSquared > 0.9999 && lengthSquared < 1.0001 ? 4 - 2 * lengthSquared : 2 / lengthSquared;
  const vx = f32[b];
  const vy = f32[(b = (b + stride) | 0)];
  const vz = f32[(b = (b + stride) | 0)];
  const tx = factor * (ay * vz - az * vy);
  const ty = factor * (az * vx - ax * vz);
  const tz = factor * (ax * vy - ay * vx);
  f32[out] = px + scale * (vx + aw * tx + (ay * tz - az * ty));
  f32[(out = (out + stride) | 0)] = py + scale * (vy + aw * ty + (az * tx - ax * tz));
  f32[(out = (out + stride) | 0)] = pz + scale * (vz + aw * tz + (ax * ty - ay * tx));

  const bx = f32[(b = (b + stride) | 0)];
  const by = f32[(b = (b + stride) | 0)];
  const bz = f32[(b = (b + stride) | 0)];
  const bw = f32[(b = (b + stride) | 0)];
  const productLengthSquared = lengthSquared * (bx * bx + by * by + (bz * bz + bw * bw));
  const inverseLength =
    productLengthSquared > 0.9999 && productLengthSquared < 1.0001
      ? 1.5 - 0.5 * productLengthSquared
      : 1 / Math.sqrt(productLengthSquared);
  f32[(out = (out + stride) | 0)] = inverseLength * (aw * bx + ax * bw + (ay * bz - az * by));
  f32[(out = (out + stride) | 0)] = inverseLength * (aw * by + ay * bw + (az * bx - ax * bz));
  f32[(out = (out + stride) | 0)] = inverseLength * (aw * bz + az * bw + (ax * by - ay * bx));
  f32[(out = (out + stride) | 0)] = inverseLength * (aw * bw - ax * bx - (ay * by + az * bz));
  f32[(out + stride) | 0] = scale * f32[(b + stride) | 0];
}
