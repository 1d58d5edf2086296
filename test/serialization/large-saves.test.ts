// Large saves use separate SIMD code paths, for the integrity hash and for detecting uniform lanes.
import { Random, World, component, field, loadWorld, objectComponent, saveWorld } from "godotecs";
import { expect, it } from "vitest";
import { xxHash32 } from "../../src/core/storage/hash.ts";
import { computeWideHash } from "../../src/serialization/wide-hash.ts";
import { RUNTIMES, bundleProgram, runBundle } from "../support/runtimes.ts";

/** The integrity hash, as docs/reference/save-format.md specifies it. */
function computeReferenceHash(words) {
  const [prime1, prime2] = [0x9e3779b1, 0x85ebca77];
  const lanes = Int32Array.from({ length: 32 }, (_, i) => [prime1 + prime2, prime2, 0, -prime1][i % 4]);
  const alignedLength = words.length - (words.length % 32);
  for (let i = 0; i < alignedLength; i++) {
    const sum = (lanes[i % 32] + Math.imul(words[i], prime2)) | 0;
    lanes[i % 32] = Math.imul((sum << 13) | (sum >>> 19), prime1);
  }
  return xxHash32(Int32Array.from([...lanes, ...words.subarray(alignedLength)]));
}

const rng = new Random(1);
const randomWords = new Int32Array(2 ** 18 + 5000).map(() => rng.nextInt(0, 2 ** 31) ^ (rng.nextInt(0, 2) << 31));

it.each([4, 28, 32, 36, 4096, 4132, 2 ** 18 - 4, 2 ** 18, randomWords.length])(
  "hashes %i words as documented",
  (length) => {
    const words = randomWords.subarray(randomWords.length - length);
    expect(computeWideHash(words)).toBe(computeReferenceHash(words));
  },
);

it("detects a flipped bit or two swapped words anywhere in a large file", () => {
  const hashes = new Set([computeWideHash(randomWords)]);
  for (let i = 0; i < 64; i++) {
    const index = i * 4097 + 1;
    const other = index + [1, 4, 32, 4096][i % 4];
    hashes.add(computeWideHash(randomWords.with(index, randomWords[index] ^ (1 << i))));
    hashes.add(computeWideHash(randomWords.with(index, randomWords[other]).with(other, randomWords[index])));
  }
  expect(hashes.size).toBe(129);
});

const Mixed = component("large.Mixed", { small: field.u8(7), wide: field.f64(1.5), float: field.f32() });

it.each([3, 1000, 120_001])("preserves the one differing row of %i, at any index", (count) => {
  const world = new World();
  const entities = world.createMany(count, Mixed);
  const [copy, uniformByteLength] = [new World(), saveWorld(world).length];
  for (const row of [0, 1, count >> 1, count - 1, ...Array.from({ length: 8 }, () => rng.nextInt(0, count))]) {
    const outlier = { small: 8, wide: 1.5 + 2 ** -52, float: -0 };
    world.set(entities[row], Mixed, outlier);
    expect(loadWorld(saveWorld(world), copy).get(entities[row], Mixed)).toEqual(outlier);
    expect(copy.checksum()).toBe(world.checksum());
    world.set(entities[row], Mixed, { small: 7, wide: 1.5, float: 0 });
  }
  expect(saveWorld(world).length).toBe(uniformByteLength);
  expect(uniformByteLength).toBeLessThan(count * 4 + 2000);
  for (const disposable of [world, copy]) disposable.dispose();
});

it("saves the original rows when an object component's save option modifies the world", () => {
  const world = new World();
  const entities = Array.from({ length: 10 }, (_, small) => world.create(Mixed({ small })));
  const save = () => (world.destroy(entities[0]), {});
  world.create(objectComponent("large.Meddler", () => ({}), { save, load: () => ({}) }));
  const copy = loadWorld(saveWorld(world));
  expect(entities.map((entity) => copy.get(entity, Mixed).small)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

it("writes the same large save in every runtime", async () => {
  const bundle = await bundleProgram(`
    import { LocalTransform, World, saveWorld } from "godotecs";
    const world = new World();
    world.set(world.createMany(80000, LocalTransform)[40000], LocalTransform, { pos: { x: 1, y: 2, z: 3 } });
    const bytes = saveWorld(world);
    console.log(bytes.length, new Uint32Array(bytes.buffer)[3]);
  `);
  const outputs = await Promise.all(RUNTIMES.map((runtime) => runBundle(bundle, runtime)));
  expect(parseInt(outputs[0])).toBeGreaterThan(2 ** 20);
  expect(new Set(outputs).size).toBe(1);
}, 60_000);
