import {
  EcsTime,
  FixedConfig,
  LocalTransform,
  Name,
  QualityConfig,
  field,
  sharedComponent,
  singleton,
  without,
} from "godotecs";
import { expect, test } from "vitest";
import { Bag, Hp, Pos, Step, Tag, Team } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

test("add, set, remove and get modify and read an entity's components", () => {
  const world = createTestWorld();
  const entity = world.create();
  expectErrorCode(() => world.get(entity, Pos), "E011", "test.Pos", "entity 0v1");
  world.add(entity, Pos, { x: 1 });
  world.add(entity, Pos, { x: 9 });
  world.set(entity, Pos, { y: 3 });
  world.get(entity, Pos).x = 9;
  expect(world.get(entity, Pos)).toEqual({ x: 1, y: 3 });
  world.set(entity, LocalTransform, { pos: { x: 1 } });
  world.set(entity, LocalTransform, { pos: { z: 2 } });
  expect(world.get(entity, LocalTransform)).toMatchObject({ pos: { x: 1, y: 0, z: 2 }, scale: 1 });
  expect([world.remove(entity, Pos), world.remove(entity, Pos)]).toEqual([true, false]);
});

test("a ref writes in place, stays valid across row moves, and throws after its component or entity is removed", () => {
  const world = createTestWorld();
  const [entity, other] = world.createMany(2, LocalTransform);
  const { pos } = world.ref(entity, LocalTransform);
  world.add(entity, Tag);
  pos.x += 4;
  expect([world.get(entity, LocalTransform).pos.x, world.get(other, LocalTransform).pos.x]).toEqual([4, 0]);
  expect({ ...pos }).toEqual({ x: 4, y: 0, z: 0 });
  expectErrorCode(() => (pos.w = 1), "E006");
  expectErrorCode(() => (pos.x = "1"), "E007");
  world.remove(entity, LocalTransform);
  expectErrorCode(() => (pos.x = 1), "E011");
  world.destroy(entity);
  world.create(LocalTransform);
  expectErrorCode(() => pos.x, "E010");
});

test("enabling or disabling a component does not move the entity", () => {
  const world = createTestWorld();
  const entity = world.create(Hp, Pos);
  const archetype = world.archetypeOf(entity);
  world.setEnabled(entity, Hp, false);
  expect(world.archetypeOf(entity)).toBe(archetype);
  expect([world.isEnabled(entity, Hp), world.has(entity, Hp), world.isEnabled(world.create(), Hp)]).toEqual([
    false,
    true,
    true,
  ]);
  expect([archetype.chunks[0].isEnabled(Hp, 0), archetype.chunks[0].isEnabled(Pos, 0)]).toEqual([false, true]);
  expectErrorCode(() => world.setEnabled(entity, Pos, false), "E018", "enableable");
  expectErrorCode(() => world.setEnabled(world.create(), Hp, false), "E011");
});

test("equal shared values share chunks, and changing the value moves the entity", () => {
  const world = createTestWorld();
  const [a, b, c] = [
    world.create(Pos, Team({ id: 1 })),
    world.create(Team({ id: 1, label: "none" }), Pos),
    world.create(Pos, Team({ id: 2 })),
  ];
  expect(world.archetypeOf(a)).toBe(world.archetypeOf(b));
  expect(world.archetypeOf(a)).not.toBe(world.archetypeOf(c));
  world.set(b, Team, { id: 2 });
  expect(world.archetypeOf(b)).toBe(world.archetypeOf(c));
  world.ref(b, Team).label = "red";
  expect([world.get(b, Team), world.get(c, Team)]).toEqual([
    { id: 2, label: "red" },
    { id: 2, label: "none" },
  ]);
});

test("archetypes that shared values leave empty are reclaimed", () => {
  const world = createTestWorld();
  const entity = world.create(Pos({ x: 1 }), Team);
  const query = world.query(Pos, Team);
  for (let id = 0; id < 5000; id++) {
    world.set(entity, Team, { id });
    if (query.single() !== entity) throw new Error(`lost at ${id}`);
  }
  expect(world.archetypes().length).toBeLessThan(100);
  expect(world.get(entity, Pos).x).toBe(1);
});

test("a buffer doubles its capacity, validates indices, does not affect the archetype and is freed with its entity", () => {
  const world = createTestWorld();
  const entity = world.create(Pos);
  const archetype = world.archetypeOf(entity);
  const steps = world.buffer(entity, Step);
  const { capacity } = steps;
  for (let cost = 0; cost <= capacity; cost++) steps.push({ cost });
  expect([steps.length, steps.capacity]).toEqual([capacity + 1, capacity * 2]);
  steps.removeAt(1);
  steps.set(0, { note: "first" });
  expect([...steps].slice(0, 3).map(({ cost, note }) => [cost, note])).toEqual([
    [0, "first"],
    [2, ""],
    [3, ""],
  ]);
  for (const index of [-1, capacity, 0.5, NaN]) {
    for (const operation of [() => steps.at(index), () => steps.set(index, {}), () => steps.removeAt(index)])
      expectErrorCode(operation, "E021", "test.Step");
  }
  expectErrorCode(() => steps.push({ cost: -1 }), "E007");
  expect(steps.length).toBe(capacity);
  expect(world.archetypeOf(entity)).toBe(archetype);
  expectErrorCode(() => world.query(Step), "E005");
  steps.clear();
  expect([steps.length, steps.capacity]).toEqual([0, capacity * 2]);
  steps.push();
  world.destroy(entity);
  expectErrorCode(() => steps.push(), "E010");
  expect(world.hasBuffer(world.create(), Step)).toBe(false);
});

test("each entity has its own instance of an object component", () => {
  const world = createTestWorld();
  const [a, b] = world.createMany(2, Bag);
  const bag = world.get(a, Bag);
  expect(bag).not.toBe(world.get(b, Bag));
  const withoutBag = world.createMany(2, Tag);
  for (const attachDuplicate of [
    () => world.create(Bag(bag)),
    () => world.set(b, Bag, bag),
    () => createTestWorld().create(Bag(bag)),
    () => world.createMany(2, Bag({ items: [] })),
    () => world.query(Tag).addAll(Bag, { items: [] }),
  ]) {
    expectErrorCode(attachDuplicate, "E022", "test.Bag");
  }
  expect([world.count(), world.has(withoutBag[0], Bag)]).toEqual([4, false]);
  world.destroy(a);
  world.set(b, Bag, bag);
  expect(world.get(b, Bag)).toBe(bag);
});

test("singletons merge partial values, return copies, and have built-in defaults", () => {
  const Score = singleton("Score", { points: field.i32(), lives: field.u8(3) });
  const world = createTestWorld();
  expectErrorCode(() => world.getSingleton(Score), "E023", "Score");
  world.setSingleton(Score, { points: 1 });
  world.setSingleton(Score, { lives: 2 });
  world.getSingleton(Score).points = 9;
  expect(world.getSingleton(Score)).toEqual({ points: 1, lives: 2 });
  expectErrorCode(() => world.setSingleton(FixedConfig, { targetHz: 0 }), "E007");
  expect(world.getSingleton(FixedConfig)).toEqual({ targetHz: 60, maxSubsteps: 4 });
  expect(world.getSingleton(QualityConfig)).toEqual({ physicsHz: 60, lodBias: 1 });
  expect(world.getSingleton(EcsTime)).toEqual({ tick: 0, elapsed: 0, delta: 0, fixedDelta: 0, alpha: 0 });
});

test("unreferenced strings are freed, and referenced strings are retained", () => {
  const world = createTestWorld();
  const stableEntity = world.create(Name({ value: "keeper" }));
  world.buffer(stableEntity, Step).push({ note: "kept" });
  const renamedEntity = world.create(Name);
  for (let i = 0; i < 50_000; i++) world.set(renamedEntity, Name, { value: `name ${i}` });
  expect(world.state.refs.values.length).toBeLessThan(3000);
  expect([
    world.get(stableEntity, Name).value,
    world.buffer(stableEntity, Step).at(0).note,
    world.get(renamedEntity, Name).value,
  ]).toEqual(["keeper", "kept", "name 49999"]);
});

test("push appends several elements, or none if one is invalid", () => {
  const world = createTestWorld();
  const steps = world.buffer(world.create(), Step);
  expect(steps.push({ cost: 1 }, { cost: 2, note: "b" })).toBe(2);
  expectErrorCode(() => steps.push({ cost: 3 }, { cost: -1 }), "E007");
  expect([...steps].map(({ cost, note }) => cost + note)).toEqual(["1", "2b"]);
});

test("a term throws if it receives two components", () => {
  expectErrorCode(() => without(Pos, Tag), "E030", "without(A), without(B)");
  expect([Pos, Tag].map(without)).toEqual([without(Pos), without(Tag)]);
});

test("archetypes that copies leave empty are reclaimed", () => {
  const Squad = sharedComponent("test.Squad", { leader: field.entity() });
  const world = createTestWorld();
  const prefab = world.create();
  world.set(prefab, Squad, { leader: prefab });
  for (let i = 0; i < 500; i++) world.destroy(world.instantiate(prefab));
  expect(world.archetypes().length).toBeLessThan(100);
});
