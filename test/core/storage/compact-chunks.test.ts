import * as ecs from "godotecs";
import { expect, test } from "vitest";
import { MAX_FULL_SIZE_SHARED } from "../../../src/core/storage/archetype-index.ts";
import { Aim, Hp, Pos, Tag, Team } from "../../support/components.ts";
import { createTestWorld } from "../../support/world.ts";

const { LocalTransform, Parent, Random, WorldTransform, arenaUsage, job, lookup, shared, write } = ecs;

test("100,000 shared values take memory in proportion to their rows, in a snapshot and after a load too", () => {
  const usedBefore = arenaUsage().usedBytes;
  const world = createTestWorld();
  const entities = Array.from({ length: 100_000 }, (_, id) => world.create(Team({ id }), Pos({ x: id })));
  expect((arenaUsage().usedBytes - usedBefore) / entities.length).toBeLessThan(600);
  expect(world.snapshot().byteLength / entities.length).toBeLessThan(600);
  const checksum = world.checksum();
  const usedBeforeLoad = arenaUsage().usedBytes;
  const copy = createTestWorld();
  ecs.loadWorld(ecs.saveWorld(world), copy);
  expect((arenaUsage().usedBytes - usedBeforeLoad) / entities.length).toBeLessThan(600);
  expect(copy.checksum()).toBe(checksum);
  expect(copy.query(shared(Team, { id: 77_777 })).single()).toBe(entities[77_777]);
});

test("a compact chunk grows to full size in the same archetype", () => {
  const world = createTestWorld();
  for (let id = 0; id < MAX_FULL_SIZE_SHARED; id++) world.create(Team({ id }));
  const archetype = world.archetypeOf(world.create(Team({ id: 1 }), Pos));
  expect(archetype.rowsPerChunk).toBeLessThan(32);
  for (let x = 1; x < 3000; x++) world.create(Team({ id: 1 }), Pos({ x }));
  const plainWorld = createTestWorld();
  expect(archetype.laneOffsets(Pos)).toEqual(plainWorld.archetypeOf(plainWorld.create(Pos)).laneOffsets(Pos));
  expect(archetype.chunks.flatMap((chunk) => [...chunk.read(Pos).x])).toEqual(
    Array.from({ length: 3000 }, (_, x) => x),
  );
});

const followTarget = job((pos, aim) => {
  pos.y += (lookup(aim.at, Hp)?.value ?? 1) + pos.x;
});

/** Returns the observable state of `world` after each of a seeded sequence of operations. */
function runRandomOperations(world, seed) {
  const random = new Random(seed);
  const trace = [];
  let snapshot = world.snapshot();
  for (let step = 0; step < 150; step++) {
    const entities = world.query(Pos).entities();
    const entity = entities[random.nextInt(0, Math.max(1, entities.length))];
    const team = { id: random.nextInt(0, 4) };
    const count = 1 << random.nextInt(0, 8);
    const components = [Team(team), Pos({ x: step }), Aim({ at: entity ?? 0 }), LocalTransform({ pos: { x: step } })];
    const forEachSelected = (operation) => entities.slice(0, count).forEach((selected) => operation(selected));
    const teamQuery = world.query(Pos, shared(Team, team));
    const operations = [
      () => world.createMany(count, ...components),
      () => Array.from({ length: count }, () => world.create(...components, Hp({ value: step }))),
      () => world.createMany(count, ...components, Parent({ value: entity })),
      () => world.children(entity).length === 0 && world.instantiateMany(entity, count),
      () => forEachSelected((selected) => world.set(selected, Team, team)),
      () => forEachSelected((selected) => world.add(selected, Hp, { value: step })),
      () => forEachSelected((selected) => world.remove(selected, Hp)),
      () =>
        forEachSelected((selected) => world.has(selected, Hp) && world.setEnabled(selected, Hp, selected % 3 === 0)),
      () => forEachSelected((selected) => world.destroy(selected)),
      () => teamQuery.addAll(Hp, { value: step }),
      () => teamQuery.addAll(Tag),
      () => teamQuery.removeAll(Tag),
      () => teamQuery.removeAll(Team),
      () => world.query(Pos).addAll(Team, team),
      () => (snapshot = world.snapshot()),
      () => world.restore(snapshot),
      () => ecs.loadWorld(ecs.saveWorld(world), world),
    ];
    operations[entity === undefined ? 0 : random.nextInt(0, operations.length)]();
    world.query(write(Pos), Aim).run(followTarget);
    ecs.updateWorldTransforms(world);
    let sum = 0;
    world.query(Pos, WorldTransform).forEach((pos, transform) => (sum += pos.y + transform.pos.x));
    const enabledRows = Array.from(world.query(Hp).chunks(), (chunk) =>
      [...chunk.read(Hp).value].filter((_, row) => chunk.includes(row)).join(),
    );
    trace.push([world.checksum(), sum, enabledRows]);
  }
  return trace;
}

test.each([1, 2, 3, 4, 5, 6])("compact and full-size chunks produce the same results, with seed %i", (seed) => {
  const world = createTestWorld();
  // Restores and loads recount the archetypes, so the counter is fixed for each world.
  const fixSharedCount = (target, value) =>
    Object.defineProperty(target.state.archetypes, "sharedCount", { get: () => value, set() {} });
  const reference = createTestWorld();
  fixSharedCount(world, Infinity);
  fixSharedCount(reference, 0);
  expect(runRandomOperations(world, seed)).toEqual(runRandomOperations(reference, seed));
  expect(world.archetypes().some(({ layout }) => layout.isCompact)).toBe(true);
  expect(reference.archetypes().some(({ layout }) => layout.isCompact)).toBe(false);
});
