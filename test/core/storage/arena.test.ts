import {
  EntityScene,
  Health,
  Random,
  World,
  arenaUsage,
  bufferElement,
  component,
  field,
  spawnSceneMany,
} from "godotecs";
import { expect, test } from "vitest";
import { CHUNK_BYTES, MAX_ARENA_BYTES, allocate, allocateAligned, release } from "../../../src/core/storage/arena.ts";
import { Pos } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

test("random allocations are aligned and never overlap, and their memory is reusable as one block", () => {
  const random = new Random(13);
  const blocks = [];
  const usedBefore = arenaUsage().usedBytes;
  for (let step = 0; step < 40_000; step++) {
    const isGrowing = step % 8000 < 5000;
    if (blocks.length === 0 || random.nextFloat() < (isGrowing ? 0.7 : 0.1)) {
      const bytes = 16 << random.nextInt(0, 13);
      const alignment = random.nextFloat() < 0.3 ? 2048 : 16;
      const address = allocateAligned(bytes, alignment);
      if (address % Math.max(alignment, Math.min(bytes, CHUNK_BYTES)) !== 0) expect.fail(`${address} is misaligned`);
      blocks.push({ address, bytes });
    } else {
      const [{ address, bytes }] = blocks.splice(random.nextInt(0, blocks.length), 1);
      release(address, bytes);
    }
    if (step % 500 !== 0) continue;
    const sorted = blocks.toSorted((a, b) => a.address - b.address);
    expect(sorted.filter(({ address, bytes }, index) => address + bytes > sorted[index + 1]?.address)).toEqual([]);
  }
  for (const { address, bytes } of blocks) release(address, bytes);
  const { usedBytes, carvedBytes } = arenaUsage();
  expect(usedBytes).toBe(usedBefore);
  const halfBytes = 2 ** Math.floor(Math.log2(carvedBytes / 2));
  release(allocate(halfBytes), halfBytes);
  expect(arenaUsage().carvedBytes).toBe(carvedBytes);
});

test("a rejected createMany or instantiateMany releases all that it allocated", () => {
  const Wide = component("arena.Wide", { data: field.array(field.f64(), 1500) });
  const world = createTestWorld();
  const entity = world.create(Pos({ x: 3 }));
  const prefab = world.create(Wide);
  const { usedBytes } = arenaUsage();
  expectErrorCode(() => world.instantiateMany(prefab, 500_000), "E014");
  expectErrorCode(() => world.createMany(500_000, Wide), "E014");
  expect(arenaUsage().usedBytes).toBe(usedBytes);
  expect(world.createMany(1000, Pos)).toHaveLength(1000);
  expect(world.get(entity, Pos).x).toBe(3);
});

test("an arena that was full of chunks serves large blocks after they are released", () => {
  const chunkCount = Math.floor((MAX_ARENA_BYTES - arenaUsage().usedBytes) / CHUNK_BYTES) - 64;
  const chunks = Array.from({ length: chunkCount }, () => allocate(CHUNK_BYTES));
  for (const address of chunks) release(address, CHUNK_BYTES);
  release(allocate(2 ** 29), 2 ** 29);
  const world = new World();
  expect(world.createMany(1_000_000, Pos)).toHaveLength(1_000_000);
  world.dispose();
});

const Payload = component("arena.Payload", { data: field.array(field.f64(), 40) });
const Marker = component("arena.Marker", { value: field.f64() });

const Sample = bufferElement("arena.Sample", { value: field.f64() });

function spawnWithBuffers(world) {
  const scene = new EntityScene();
  const root = scene.addEntity([Marker]);
  for (let index = 0; index < 40; index++) scene.push(root, Sample, {});
  spawnSceneMany(world, scene, 1000);
}

/** Calls `callback` while the arena has only `freeChunkCount` free chunks. */
function withFreeChunks(freeChunkCount, callback) {
  const chunks = [];
  expectErrorCode(() => {
    for (;;) chunks.push(allocate(CHUNK_BYTES));
  }, "E014");
  for (const address of chunks.splice(0, freeChunkCount)) release(address, CHUNK_BYTES);
  try {
    callback();
  } finally {
    for (const address of chunks) release(address, CHUNK_BYTES);
  }
}

test.each([
  ["addAll", (world) => world.query(Pos).addAll(Marker), Marker, 2000],
  [
    "addAll with an observer",
    (world) => (world.onAdd(Marker, () => {}), world.query(Pos).addAll(Marker)),
    Marker,
    2000,
  ],
  ["spawnSceneMany", spawnWithBuffers, Marker, 1000],
  ["instantiateMany", (world, prefab) => world.instantiateMany(prefab, 1000), Health, 1001],
  ["removeAll", (world) => world.query(Pos).removeAll(Pos), Pos, 0],
])("%s changes all entities or none, whatever memory is free", (_label, runOperation, Changed, expectedCount) => {
  const outcomes = new Set();
  for (const freeChunkCount of [0, 1, 2, 4, 10, 30, 200]) {
    const world = new World();
    world.createMany(1000, Pos);
    world.createMany(1000, Pos, Payload);
    const prefab = world.create(Health);
    for (let index = 0; index < 40; index++) world.buffer(prefab, Sample).push({});
    const checksum = world.checksum();
    let outcome = "complete";
    withFreeChunks(freeChunkCount, () => {
      try {
        runOperation(world, prefab);
      } catch (error) {
        outcome = error.code;
      }
    });
    outcomes.add(outcome);
    if (outcome === "complete") expect(world.query(Changed).count()).toBe(expectedCount);
    else expect(world.checksum()).toBe(checksum);
    world.dispose();
  }
  expect([...outcomes]).toEqual(["E014", "complete"]);
});
