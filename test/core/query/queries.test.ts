import {
  DisabledTag,
  LocalTransform,
  NULL_ENTITY,
  Parent,
  Prefab,
  absent,
  anyOf,
  changed,
  disabled,
  field,
  having,
  ignoreEnabled,
  optional,
  related,
  shared,
  sharedComponent,
  system,
  view,
  without,
  write,
} from "godotecs";
import { expect, test } from "vitest";
import { Aim, Bag, Hp, Likes, Pos, Stunned, Tag, Team } from "../../support/components.ts";
import { sortAscending, expectErrorCode, createTestWorld } from "../../support/world.ts";

test("equal descriptions return the same query, which matches archetypes created later", () => {
  const world = createTestWorld();
  const query = world.query(Pos, without(Hp), anyOf(Tag, Aim));
  expect(world.query(anyOf(Aim, Tag), Pos, without(Hp))).toBe(query);
  expect(world.query(shared(Team, { id: 0 }))).toBe(world.query(shared(Team, { label: "none" })));
  expect(world.query(write(Pos))).not.toBe(world.query(Pos));
  expect(query.isEmpty()).toBe(true);
  const entity = world.create(Pos, Tag);
  expect(query.entities()).toEqual([entity]);
});

test("an invalid term throws", () => {
  const world = createTestWorld();
  for (const term of ["test.Pos", undefined, {}, Likes]) expectErrorCode(() => world.query(term), "E005");
  expectErrorCode(() => world.query(Pos, write(Pos)), "E031");
  expectErrorCode(() => write(Team), "E025");
  expectErrorCode(() => write(Parent), "E025", "world.set");
  expectErrorCode(() => disabled(Pos), "E018");
  expectErrorCode(() => anyOf(), "E030");
});

test("each term matches enabled, disabled and missing components as documented", () => {
  const world = createTestWorld();
  const [enabledEntity, disabledEntity] = world.createMany(2, Pos, Hp);
  const missing = world.create(Pos);
  world.setEnabled(disabledEntity, Hp, false);
  const listMatches = (...terms) => sortAscending(world.query(...terms).entities());
  expect([listMatches(Hp), listMatches(write(Hp)), listMatches(having(Hp)), listMatches(anyOf(Hp, Tag))]).toEqual([
    [enabledEntity],
    [enabledEntity],
    [enabledEntity],
    [enabledEntity],
  ]);
  expect(listMatches(without(Hp))).toEqual([disabledEntity, missing]);
  expect(listMatches(absent(Hp))).toEqual([missing]);
  expect([listMatches(disabled(Hp)), listMatches(Hp, disabled(Hp))]).toEqual([[disabledEntity], [disabledEntity]]);
  expect([listMatches(ignoreEnabled(Hp)), listMatches(Hp, ignoreEnabled(Hp))]).toEqual([
    [enabledEntity, disabledEntity],
    [enabledEntity, disabledEntity],
  ]);
  expect(listMatches(optional(Hp))).toEqual([enabledEntity, disabledEntity, missing]);
  expect([world.query(Pos).countEnabled(Hp), world.query(Pos).countEnabled(Pos)]).toEqual([2, 3]);
});

test("prefabs and disabled entities are excluded unless the query names their tag", () => {
  const world = createTestWorld();
  const [prefab, hidden, reenabled] = [world.create(Pos, Prefab), ...world.createMany(2, Pos, DisabledTag)];
  world.setEnabled(reenabled, DisabledTag, false);
  expect(world.query(Pos).entities()).toEqual([reenabled]);
  expect(world.query(Pos, Prefab).entities()).toEqual([prefab]);
  expect(world.query(Pos, DisabledTag).entities()).toEqual([hidden]);
  expect(world.query(Pos, optional(Prefab), optional(DisabledTag)).count()).toBe(3);
});

test("a loop receives one argument for each component with data, then the entity", () => {
  const world = createTestWorld();
  const entity = world.create(Pos, Hp, Tag, Team({ id: 3 }), Bag);
  const query = world.query(Tag, Team, having(Hp), optional(Aim), write(Pos), without(Stunned), Bag);
  const copyRow = ([team, aim, pos, bag, last]) => [team.id, aim, { ...pos }, bag, last];
  const expected = [[3, undefined, { x: 0, y: 2 }, world.get(entity, Bag), entity]];
  const callbackRows = [];
  query.forEach((...row) => callbackRows.push(copyRow(row)));
  expect([callbackRows, Array.from(query.rows(), copyRow)]).toEqual([expected, expected]);
});

test("a view is passed as one object", () => {
  const Mover = view({ pos: write(Pos), hp: optional(Hp), calm: without(Stunned) });
  const world = createTestWorld();
  const [withHp, withoutHp] = [world.create(Pos, Hp), world.create(Pos), world.create(Pos, Stunned)];
  world.query(Mover).forEach((mover) => (mover.pos.x = mover.hp?.value ?? -1));
  expect([world.get(withHp, Pos).x, world.get(withoutHp, Pos).x]).toEqual([10, -1]);
  expect(Array.from(world.query(Mover).rows(), ([mover]) => Object.keys(mover))).toEqual([
    ["pos", "hp"],
    ["pos", "hp"],
  ]);
});

test("a loop's arguments are read-only without write(), and invalid after the loop", () => {
  const world = createTestWorld();
  const entity = world.create(LocalTransform, Pos);
  const query = world.query(write(LocalTransform), Pos);
  const retained = [];
  query.forEach((transform, pos) => {
    transform.pos = { x: 1, y: 2, z: 3 };
    expectErrorCode(() => (pos.x = 1), "E025", "write()");
    expect(() => (transform.scael = 1)).toThrow(TypeError);
    retained.push(transform.pos);
  });
  expectErrorCode(() => retained[0].x, "E024");
  for (const chunk of query.chunks()) expectErrorCode(() => chunk.write(Pos), "E025");
  expect(world.get(entity, LocalTransform).pos).toEqual({ x: 1, y: 2, z: 3 });
});

test("iterations can nest, including over the same query", () => {
  const world = createTestWorld();
  for (const value of [1, 2, 3, 4]) world.setEnabled(world.create(Hp({ value })), Hp, value !== 3);
  const query = world.query(Hp);
  const pairs = [];
  query.forEach((a) => {
    for (const [b] of query.rows()) query.forEach((c) => c.value === 4 && pairs.push(a.value * 10 + b.value));
  });
  expect(pairs).toEqual([11, 12, 14, 21, 22, 24, 41, 42, 44]);
});

test("a structural change during an iteration throws, with a hint to use the command buffer", () => {
  const world = createTestWorld();
  const entity = world.create(Pos, Hp, Team);
  const commands = world.commandBuffer();
  commands.create();
  world.query(Pos).forEach(() => {
    for (const change of [
      () => world.create(),
      () => world.createMany(1),
      () => world.instantiate(entity),
      () => world.destroy(entity),
      () => world.add(entity, Tag),
      () => world.set(entity, Aim, {}),
      () => world.set(entity, Team, { id: 1 }),
      () => world.remove(entity, Pos),
      () => world.query(Pos).destroyAll(),
      () => world.query(Pos).addAll(Tag),
      () => commands.playback(),
      () => world.update(1),
      () => world.dispose(),
    ]) {
      expectErrorCode(change, "E012", "state.commands");
    }
    world.set(entity, Pos, { x: 1 });
    world.setEnabled(entity, Hp, false);
  });
  expect([world.count(), world.get(entity, Pos).x, commands.count]).toEqual([1, 1, 1]);
});

test("isIterating is false again after a break or an exception", () => {
  const world = createTestWorld();
  world.createMany(2, Pos);
  const query = world.query(Pos);
  for (const iterator of [query.rows(), query.chunks()]) {
    expect(world.isIterating).toBe(false);
    for (const _ of iterator) {
      expect(world.isIterating).toBe(true);
      break;
    }
  }
  const throwError = () => {
    throw new Error("stop");
  };
  expect(() => query.forEach(throwError)).toThrow("stop");
  expect(() => Array.from(query.rows(), throwError)).toThrow("stop");
  expect(world.isIterating).toBe(false);
});

test("single and matches respect a related term", () => {
  const world = createTestWorld();
  const [a, b, target] = world.createMany(3, Pos);
  const sources = world.query(Pos, related(Likes, target));
  expect(sources.single()).toBe(NULL_ENTITY);
  world.relate(b, Likes, target);
  expect([sources.single(), sources.matches(a), sources.matches(b)]).toEqual([b, false, true]);
  world.relate(a, Likes, target);
  expect([sources.single(), world.query(related(Likes)).entities()]).toEqual([NULL_ENTITY, [a, b]]);
  world.destroy(target);
  world.relate(a, Likes, world.create());
  expect(sources.count()).toBe(0);
});

const WRITES = {
  set: (world, entity) => world.set(entity, Hp, { value: 1 }),
  ref: (world, entity) => (world.ref(entity, Hp).value = 1),
  setEnabled: (world, entity) => world.setEnabled(entity, Hp, true),
  setEnabledAll: (world) => world.query(Tag).setEnabledAll(Hp, true),
  forEach: (world) => world.query(Tag, write(Hp)).forEach((hp) => (hp.value = 1)),
  rows: (world) => Array.from(world.query(Tag, write(Hp)).rows(), ([hp]) => (hp.value = 1)),
  chunks: (world) => Array.from(world.query(Tag, write(Hp)).chunks(), (chunk) => chunk.write(Hp).value.fill(1)),
  add: (world, entity) => world.add(entity, Aim),
  addAll: (world) => world.query(Tag).addAll(Prefab) ?? world.query(Prefab).removeAll(Prefab),
  commands: (world, entity) => {
    const commands = world.commandBuffer();
    commands.set(entity, Hp, { value: 1 });
    commands.playback();
  },
};

test.each(Object.keys(WRITES))("a write by %s marks only its chunk as changed, and a read marks nothing", (method) => {
  for (const initialVersion of [0, 2 ** 31 - 8, 2 ** 32 - 8]) {
    const world = createTestWorld();
    world.state.version = initialVersion;
    const entity = world.create(Hp, Pos, Tag);
    world.create(Hp, Pos);
    let changedEntities;
    world.addSystem(system("Watch", { onUpdate: (state) => (changedEntities = state.query(changed(Hp)).entities()) }));
    world.update(0);
    expect(changedEntities).toHaveLength(2);

    const { version } = world;
    world.query(Hp).forEach((hp) => hp.value + world.get(entity, Hp).value + world.ref(entity, Hp).value);
    for (const chunk of world.query(write(Hp)).chunks()) chunk.read(Hp);
    world.update(0);
    expect([changedEntities, world.version, world.query(Hp).changedSince(version)]).toEqual([[], version, false]);

    for (let round = 0; round < 8; round++) {
      world.remove(entity, Aim);
      WRITES[method](world, entity);
      world.update(0);
      expect(changedEntities).toEqual([entity]);
    }
    expect(world.query(Pos, Hp).changedSince(version)).toBe(true);
    expect(world.query(Hp, without(Tag)).changedSince(version)).toBe(false);
  }
});

test("a system does not see its own writes as changes; outside a system, changed compares with the last iteration", () => {
  const world = createTestWorld();
  const entity = world.create(Pos);
  world.addSystem(
    system("Bump", { onUpdate: (state) => state.query(write(Pos), changed(Pos)).forEach((pos) => pos.x++) }),
  );
  world.update(0);
  world.update(0);
  expect(world.get(entity, Pos).x).toBe(1);
  const query = world.query(changed(Pos));
  expect([query.count(), [...query.rows()].length, query.count()]).toEqual([1, 1, 0]);
});

test("a component with values or a nested term throws, and is never ignored", () => {
  const world = createTestWorld();
  for (const id of [1, 2]) world.create(Team({ id }));
  expect([world.query(Team).count(), world.query(shared(Team({ id: 1 }))).count()]).toEqual([2, 1]);
  expectErrorCode(() => world.query(Team({ id: 1 })), "E030", "shared(test.Team, values)");
  expectErrorCode(() => without(Pos({ x: 1 })), "E030", "test.Pos");
  expectErrorCode(() => changed(write(Pos)), "E030", "write(test.Pos)");
});

test("shared values of 0 and -0 are equal", () => {
  const Level = sharedComponent("test.Level", { at: field.vec2() });
  const world = createTestWorld();
  const [first] = [-0, 0].map((x) => world.create(Level({ at: { x } })));
  expect([world.query(shared(Level, {})).count(), world.get(first, Level).at.x]).toEqual([2, 0]);
});

test("an iterator that a system leaves open is closed when the system returns, and then throws", () => {
  const world = createTestWorld();
  const entity = world.create(Pos);
  let retained;
  const onUpdate = (state) => {
    state.query(Pos).chunks().next();
    (retained = state.query(Pos).rows()).next();
    state.commands.destroy(entity);
  };
  world.addSystem(system("peek", { onUpdate }));
  world.update(0);
  expect([world.isIterating, world.count()]).toEqual([false, 0]);
  expectErrorCode(() => retained.next(), "E024");
});

test("isEmpty follows the last row's removal after it has found a row", () => {
  const world = createTestWorld();
  const query = world.query(Pos);
  const [first, second] = world.createMany(2, Pos);
  expect([query.isEmpty(), query.isEmpty()]).toEqual([false, false]);
  world.destroy(first);
  expect(query.isEmpty()).toBe(false);
  world.remove(second, Pos);
  expect([query.isEmpty(), query.isEmpty()]).toEqual([true, true]);
  world.add(second, Pos);
  expect(query.isEmpty()).toBe(false);
});
