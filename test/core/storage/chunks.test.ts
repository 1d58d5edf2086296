import { LocalTransform, component, field } from "godotecs";
import { expect, test } from "vitest";
import { Bag, Hp, Pos, Tag, Team } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

test("a set of components has one archetype, which exposes its layout", () => {
  const world = createTestWorld();
  const entity = world.create(Tag);
  world.add(entity, Hp);
  world.add(entity, Pos);
  const archetype = world.archetypeOf(entity);
  expect(world.archetypeOf(world.create(Pos, Tag, Hp))).toBe(archetype);
  expect(archetype.types.map(({ name }) => name)).toEqual(["test.Hp", "test.Pos", "test.Tag"]);
  expect(archetype.rowSize).toBe(8 + 4 + 8);
  const { rowsPerChunk } = archetype;
  expect(rowsPerChunk * archetype.rowSize).toBeGreaterThan(15_500);
  expect(rowsPerChunk * archetype.rowSize).toBeLessThan(16_384);
  const { x, y } = archetype.laneOffsets(Pos);
  expect([x % 16, y - x]).toEqual([0, rowsPerChunk * 4]);
  world.createMany(rowsPerChunk, Hp, Pos, Tag);
  expect(archetype.chunks.map(({ count }) => count)).toEqual([rowsPerChunk, 2]);
  expectErrorCode(() => archetype.column(LocalTransform), "E011", "LocalTransform");
  expectErrorCode(() => archetype.chunks[0].read(LocalTransform), "E011");
});

test("removing a row moves the last row into its index, including the enable bits", () => {
  const world = createTestWorld();
  const [a, b, c] = [1, 2, 3].map((value) => world.create(Hp({ value })));
  world.setEnabled(c, Hp, false);
  world.destroy(a);
  const [chunk] = world.archetypeOf(b).chunks;
  expect([[...chunk.entities], [...chunk.read(Hp).value]]).toEqual([
    [c, b],
    [3, 2],
  ]);
  expect([chunk.isEnabled(Hp, 0), chunk.isEnabled(Hp, 1)]).toEqual([false, true]);
});

test("a chunk exposes zero-copy lane views and change versions", () => {
  const world = createTestWorld();
  const entity = world.create(Pos, Hp, Team({ id: 2 }), Bag);
  const [chunk] = world.archetypeOf(entity).chunks;
  const { structuralVersion } = chunk;
  chunk.write(Pos).x[0] = 5;
  expect([chunk.changeVersion(Pos), chunk.changeVersion(Hp), chunk.structuralVersion]).toEqual([
    world.version,
    structuralVersion,
    structuralVersion,
  ]);
  const lane = chunk.read(Pos).y;
  world.set(entity, Pos, { y: 6 });
  expect([lane, world.get(entity, Pos).x]).toEqual([Float32Array.of(6), 5]);
  expect([chunk.read(Team).id, chunk.read(Bag)[0]]).toEqual([2, world.get(entity, Bag)]);
  world.destroy(entity);
  expectErrorCode(() => chunk.read(Pos), "E024");
});

test("a chunk's bounds change only through its bounds methods", () => {
  const world = createTestWorld();
  const [chunk] = world.archetypeOf(world.create(LocalTransform)).chunks;
  expect(chunk.bounds).toBeUndefined();
  chunk.setBounds({ x: 0, y: 0, z: 0 }, { x: 1, y: 1, z: 1 });
  chunk.expandBounds({ x: -2, y: 3, z: NaN });
  world.create(LocalTransform({ pos: { x: 99 } }));
  expect(chunk.bounds).toEqual({ min: { x: -2, y: 0, z: 0 }, max: { x: 1, y: 3, z: 1 } });
  chunk.invalidateBounds();
  expect(chunk.bounds).toBeUndefined();
});

test("an archetype too wide for a chunk is still stored correctly", () => {
  const wide = [0, 1, 2].map((i) => component(`Wide${i}`, { data: field.array(field.f64(), 1000) }));
  const world = createTestWorld();
  const createData = (n, i) => Array.from({ length: 1000 }, (_, k) => n * 10_000 + i * 1000 + k);
  const entities = Array.from({ length: 40 }, (_, n) =>
    world.create(...wide.map((C, i) => C({ data: createData(n, i) }))),
  );
  world.destroy(entities[3]);
  world.add(entities[5], Hp);
  world.query(wide[0]).addAll(Pos);
  entities.forEach((entity, n) => {
    if (n !== 3)
      expect(wide.map((C) => world.get(entity, C).data.join())).toEqual(wide.map((_, i) => createData(n, i).join()));
  });
});
