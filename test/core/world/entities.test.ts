import {
  NULL_ENTITY,
  Parent,
  Prefab,
  World,
  entityIndex,
  entityVersion,
  field,
  makeEntity,
  objectComponent,
  sharedComponent,
} from "godotecs";
import { expect, test } from "vitest";
import { MAX_VERSION } from "../../../src/core/schema/entity.ts";
import { heap } from "../../../src/core/storage/arena.ts";
import { Aim, Bag, Hp, Likes, OwnedBy, Pos, Step, Tag, Team } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

test("a stale handle never resolves to the entity that reuses its index", () => {
  const world = createTestWorld();
  const first = world.create();
  let latest = first;
  for (let round = 0; round < 70_000; round++) {
    world.destroy(latest);
    latest = world.create();
    if (world.isAlive(first)) throw new Error(`alive again in round ${round}`);
  }
  expect([entityIndex(first), entityVersion(first)]).toEqual([0, 1]);
  expect([entityIndex(latest), entityVersion(latest)]).toEqual([0, 70_001]);
  expect(makeEntity(0, 70_001)).toBe(latest);
});

test("an index that runs out of versions is retired", () => {
  const world = createTestWorld();
  world.destroy(world.create());
  heap.i32[world.state.entities.address >> 2] = MAX_VERSION;
  const last = world.create(Pos);
  expect(entityVersion(last)).toBe(MAX_VERSION);
  world.query(Pos).destroyAll();
  expect(world.isAlive(last)).toBe(false);
  expect(world.createMany(2).map(entityIndex)).toEqual([1, 2]);
});

test("the null handle has index -1 and version 0, and is never alive", () => {
  const world = createTestWorld();
  world.create();
  expect([entityIndex(NULL_ENTITY), entityVersion(NULL_ENTITY), makeEntity(-1, 0)]).toEqual([-1, 0, NULL_ENTITY]);
  for (const handle of [NULL_ENTITY, undefined, null, NaN, -1, 2 ** 24 + 0.5, String(2 ** 24)]) {
    expect(world.isAlive(handle)).toBe(false);
  }
});

test("a dead handle returns false or undefined from checks, and throws E010 from other calls", () => {
  const world = createTestWorld();
  const dead = world.create(Pos, Hp);
  world.destroy(dead);
  const replacement = world.create(Pos({ x: 7 }), Hp);
  expect([world.has(dead, Pos), world.isAlive(dead), world.tryGet(dead, Pos), world.tryRef(dead, Pos)]).toEqual([
    false,
    false,
    undefined,
    undefined,
  ]);
  for (const operation of [
    () => world.get(dead, Pos),
    () => world.set(dead, Pos, { x: 1 }),
    () => world.add(dead, Tag),
    () => world.remove(dead, Pos),
    () => world.destroy(dead),
    () => world.destroyMany([replacement, dead]),
    () => world.ref(dead, Pos),
    () => world.instantiate(dead),
    () => world.setEnabled(dead, Hp, false),
    () => world.buffer(dead, Step),
    () => world.relate(replacement, Likes, dead),
    () => world.children(dead),
  ]) {
    expectErrorCode(operation, "E010", "entity 0v1", "isAlive");
  }
  expect(world.get(replacement, Pos).x).toBe(7);
});

test("create uses only the final archetype, and overwrites stale row data with defaults", () => {
  const world = createTestWorld();
  const target = world.create(Pos, Aim, Hp);
  const old = world.create(Pos({ x: 5, y: 5 }), Aim({ at: target }), Hp);
  world.setEnabled(old, Hp, false);
  world.destroy(old);
  for (const entity of [world.create(Pos({ x: 1 }), Aim, Hp), ...world.createMany(2, Pos({ x: 1 }), Aim, Hp)]) {
    expect([world.get(entity, Pos), world.get(entity, Aim), world.isEnabled(entity, Hp)]).toEqual([
      { x: 1, y: 2 },
      { at: NULL_ENTITY },
      true,
    ]);
  }
  expect(world.archetypes()).toHaveLength(1);
});

test("entities() lists the live ones in index order", () => {
  const world = createTestWorld();
  const [a, b, c] = world.createMany(3, Pos);
  world.destroyMany([a, b, a]);
  const reused = world.create(Tag);
  world.commandBuffer().create();
  expect(world.entities()).toEqual([reused, c]);
  expect(world.count()).toBe(2);
});

test("an invalid count or a count above the entity limit is rejected", () => {
  const world = createTestWorld();
  for (const count of [-1, 1.5, NaN, "3"]) expectErrorCode(() => world.createMany(count, Pos), "E016");
  expectErrorCode(() => world.createMany(2 ** 24, Pos), "E013", "16777215");
  expectErrorCode(() => world.instantiateMany(world.create(), 1e12), "E013");
  expect(world.createMany(0, Pos)).toEqual([]);
  expect(world.count()).toBe(1);
});

test("instantiate copies values, shared values and enable bits, and deep-copies buffers and objects", () => {
  const world = createTestWorld();
  const prefab = world.create(Prefab, Pos({ x: 3 }), Hp, Team({ id: 4 }), Bag({ items: ["key"] }));
  world.setEnabled(prefab, Hp, false);
  world.buffer(prefab, Step).push({ cost: 9, note: "far" });
  const copy = world.instantiate(prefab);
  world.get(prefab, Bag).items.push("map");
  world.buffer(prefab, Step).set(0, { cost: 1 });
  expect([
    world.has(copy, Prefab),
    world.isEnabled(copy, Hp),
    world.get(copy, Pos).x,
    world.get(copy, Team).id,
  ]).toEqual([false, false, 3, 4]);
  expect(world.get(copy, Bag).items).toEqual(["key"]);
  expect([...world.buffer(copy, Step)]).toEqual([{ cost: 9, to: NULL_ENTITY, note: "far" }]);
});

test("instantiate copies children, and references inside the group point at the copies", () => {
  const Squad = sharedComponent("Squad", { leader: field.entity() });
  const world = createTestWorld();
  const external = world.create();
  const root = world.create(Prefab, Aim, Parent({ value: external }));
  const child = world.create(Prefab, Parent({ value: root }), Aim({ at: external }), Squad({ leader: root }));
  world.set(root, Aim, { at: child });
  world.buffer(child, Step).push({ to: root });
  world.relate(child, Likes, root);
  world.relate(child, Likes, external);
  for (const copy of world.instantiateMany(root, 2)) {
    const [childCopy] = world.children(copy);
    expect(childCopy).not.toBe(child);
    expect([world.get(copy, Aim).at, world.get(childCopy, Aim).at, world.get(copy, Parent).value]).toEqual([
      childCopy,
      external,
      external,
    ]);
    expect([world.buffer(childCopy, Step).at(0).to, world.get(childCopy, Squad).leader]).toEqual([copy, copy]);
    expect(world.targets(childCopy, Likes)).toEqual([external, copy]);
    expect(world.has(childCopy, Prefab)).toBe(false);
  }
});

test("a deep copy preserves classes, collections and cycles, and a throwing clone creates no entity", () => {
  class Brain {
    seen = new Map([["a", new Set([1])]]);
    weights = Float32Array.of(1, 2);
    self = this;
  }
  const Mind = objectComponent("Mind", () => new Brain());
  const Fragile = objectComponent("Fragile", () => ({}), {
    clone: () => {
      throw new Error("no");
    },
  });
  const world = createTestWorld();
  const original = world.create(Mind);
  const copy = world.get(world.instantiate(original), Mind);
  world.get(original, Mind).seen.get("a").add(2);
  world.get(original, Mind).weights[0] = 9;
  expect(copy).toStrictEqual(new Brain());
  expect(copy.self).toBe(copy);
  world.add(original, Fragile);
  expect(() => world.instantiate(original)).toThrow("no");
  expect(world.count()).toBe(2);
});

test("destroy turns children into roots, and destroyWithChildren destroys them", () => {
  const world = createTestWorld();
  const root = world.create();
  const child = world.create(Parent({ value: root }));
  const grandchildren = world.createMany(2, Parent({ value: child }));
  expect(world.children(child)).toEqual(grandchildren);
  world.destroy(root);
  expect(world.has(child, Parent)).toBe(false);
  world.destroyWithChildren(child);
  expect(world.count()).toBe(0);
});

test("every API rejects a parent cycle or a dead parent", () => {
  const world = createTestWorld();
  const top = world.create(Tag);
  const middle = world.create(Parent({ value: top }));
  const bottom = world.create(Parent({ value: middle }));
  const commands = world.commandBuffer();
  commands.set(top, Parent, { value: bottom });
  expectErrorCode(() => commands.playback(), "E019");
  expectErrorCode(() => world.add(top, Parent, { value: bottom }), "E019", "entity 0v1", "entity 2v1");
  expectErrorCode(() => world.set(bottom, Parent, { value: bottom }), "E019");
  expectErrorCode(() => (world.ref(middle, Parent).value = bottom), "E019");
  expectErrorCode(() => world.query(Tag).addAll(Parent, { value: middle }), "E019");
  expectErrorCode(() => world.create(Parent({ value: makeEntity(9, 9) })), "E020");
  expect([world.has(top, Parent), world.children(top), world.children(middle)]).toEqual([false, [middle], [bottom]]);
  world.ref(bottom, Parent).value = top;
  expect([world.children(top), world.children(middle)]).toEqual([[middle, bottom], []]);
});

test("destroying a relation's target removes the pair or destroys the source", () => {
  const world = createTestWorld();
  const [fan, pet, star, other] = world.createMany(4);
  world.relate(fan, Likes, other);
  world.relate(fan, Likes, star);
  world.relate(pet, OwnedBy, other);
  world.relate(pet, OwnedBy, star);
  expect([world.targets(fan, Likes), world.targets(pet, OwnedBy), world.sources(OwnedBy, other)]).toEqual([
    [star, other],
    [star],
    [],
  ]);
  world.destroy(star);
  expect([world.targets(fan, Likes), world.isAlive(pet)]).toEqual([[other], false]);
  expect([world.unrelate(fan, Likes, other), world.unrelate(fan, Likes, other)]).toEqual([true, false]);
});

test("the entity wrapper has the world's methods", () => {
  const world = createTestWorld();
  const entity = world.entity(world.create());
  entity
    .add(Pos, { x: 1 })
    .set(Hp({ value: 3 }))
    .setEnabled(Hp, false)
    .relate(Likes, entity.handle);
  entity.ref(Pos).y = 5;
  expect([entity.get(Pos), entity.tryGet(Hp), entity.isEnabled(Hp), entity.targets(Likes)]).toEqual([
    { x: 1, y: 5 },
    { value: 3 },
    false,
    [entity.handle],
  ]);
  expect([entity.remove(Pos), entity.has(Pos), entity.buffer(Step).push()]).toEqual([true, false, 1]);
  entity.destroy();
  expect(entity.isAlive()).toBe(false);
});

test("a disposed world rejects calls, and the default world is then recreated", () => {
  const world = World.default;
  const entity = world.create(Pos);
  const query = world.query(Pos);
  query.forEach(() => {});
  expect(World.default).toBe(world);
  expect(World.preview).not.toBe(world);
  world.dispose();
  for (const operation of [
    () => world.create(),
    () => world.get(entity, Pos),
    () => world.update(1),
    () => query.forEach(() => {}),
  ]) {
    expectErrorCode(operation, "E015", "default");
  }
  expect(World.default.count()).toBe(0);
});
