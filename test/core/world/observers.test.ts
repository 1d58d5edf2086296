import { Parent } from "godotecs";
import { expect, test } from "vitest";
import { Hp, OwnedBy, Pos, Tag } from "../../support/components.ts";
import { createTestWorld } from "../../support/world.ts";

function createObservedWorld() {
  const world = createTestWorld();
  const log = [];
  const createLogger = (label) => (entity) => log.push(`${label} ${world.get(entity, Pos).x}`);
  const unsubscribeCallbacks = [
    world.onAdd(Pos, createLogger("add")),
    world.onSet(Pos, createLogger("set")),
    world.onRemove(Pos, createLogger("remove")),
  ];
  return { world, log, unsubscribeCallbacks };
}

const playBackCommands = (world, record) => {
  const commands = world.commandBuffer();
  record(commands);
  commands.playback();
};

test.each([
  ["create", (world) => world.create(Pos({ x: 2 })), ["add 2"]],
  ["createMany", (world) => world.createMany(2, Pos({ x: 2 })), ["add 2", "add 2"]],
  [
    "add",
    (world, withPos, withoutPos) => [withPos, withoutPos].forEach((entity) => world.add(entity, Pos, { x: 2 })),
    ["add 2"],
  ],
  [
    "set",
    (world, withPos, withoutPos) => [withPos, withoutPos].forEach((entity) => world.set(entity, Pos, { x: 2 })),
    ["set 2", "add 2", "set 2"],
  ],
  [
    "remove",
    (world, withPos, withoutPos) => [withPos, withoutPos].forEach((entity) => world.remove(entity, Pos)),
    ["remove 1"],
  ],
  ["destroy", (world, withPos) => world.destroy(withPos), ["remove 1"]],
  ["destroyMany", (world, withPos, withoutPos) => world.destroyMany([withPos, withoutPos]), ["remove 1"]],
  ["instantiate", (world, withPos) => world.instantiate(withPos), ["add 1"]],
  ["addAll", (world) => world.query(Tag).addAll(Pos, { x: 2 }), ["add 2"]],
  ["removeAll", (world) => world.query(Tag).removeAll(Pos), ["remove 1"]],
  ["destroyAll", (world) => world.query(Tag).destroyAll(), ["remove 1"]],
  [
    "the destruction of a parent",
    (world, withPos, withoutPos) => (
      world.add(withPos, Parent, { value: withoutPos }),
      world.destroyWithChildren(withoutPos)
    ),
    ["remove 1"],
  ],
  [
    "the destruction of a relation target",
    (world, withPos, withoutPos) => (world.relate(withPos, OwnedBy, withoutPos), world.destroy(withoutPos)),
    ["remove 1"],
  ],
  [
    "commands",
    (world, withPos, withoutPos) =>
      playBackCommands(world, (commands) => {
        commands.destroy(commands.create(Pos({ x: 2 })));
        commands.add(withoutPos, Pos, { x: 3 });
        commands.set(withPos, Pos, { x: 4 });
        commands.instantiate(withPos);
        commands.remove(withPos, Pos);
      }),
    ["add 2", "remove 2", "add 3", "set 4", "add 4", "remove 4"],
  ],
])("observers fire for %s", (_, change, expected) => {
  const { world, log } = createObservedWorld();
  const withPos = world.create(Tag, Pos({ x: 1 }));
  const withoutPos = world.create(Tag);
  log.length = 0;
  change(world, withPos, withoutPos);
  expect(log).toEqual(expected);
});

test("unsubscribing stops an observer, and leaves the world on its unobserved path", () => {
  const { world, log, unsubscribeCallbacks } = createObservedWorld();
  for (const unsubscribe of unsubscribeCallbacks) unsubscribe();
  world.destroy(world.create(Pos));
  expect(log).toEqual([]);
  expect([
    world.state.onAdd.hasSubscriptions,
    world.state.onSet.hasSubscriptions,
    world.state.onRemove.hasSubscriptions,
  ]).toEqual([false, false, false]);
});

test("an observer may repeat the removal or destroy the entity, and each observer is notified once", () => {
  for (const triggerRemoval of [
    (world, entity) => world.destroy(entity),
    (world, entity) => world.remove(entity, Pos),
  ]) {
    const world = createTestWorld();
    const notified = [];
    for (const component of [Hp, Pos]) {
      world.onRemove(component, (entity) => {
        notified.push(component.name);
        for (const other of [Pos, Hp]) if (world.has(entity, other)) world.remove(entity, other);
        if (world.isAlive(entity)) world.destroy(entity);
      });
    }
    triggerRemoval(world, world.create(Pos, Hp));
    expect([notified.sort(), world.count()]).toEqual([["test.Hp", "test.Pos"], 0]);
  }
});

test("an observer that throws stops neither the change nor the other observers", () => {
  const { world, log } = createObservedWorld();
  const throwError = () => {
    throw new Error("observer");
  };
  const parent = world.create(Tag);
  world.onAdd(Hp, throwError);
  world.onRemove(Hp, throwError);
  world.onRemove(Parent, throwError);
  expect(() => world.createMany(2, Hp, Pos, Parent({ value: parent }))).toThrow("observer");
  expect(() => world.destroy(parent)).toThrow("observer");
  expect([world.count(), world.query(Parent).count()]).toEqual([2, 0]);
  expect(() => world.query(Pos).destroyAll()).toThrow("observer");
  expect([world.count(), log]).toEqual([0, ["add 0", "add 0", "remove 0", "remove 0"]]);
});

test.each(["destroy", "remove"])("when one onRemove observer calls %s, the others can still read the value", (call) => {
  const world = createTestWorld();
  const observedValues = [];
  world.onRemove(Pos, (entity) => world[call](entity, Pos));
  world.onRemove(Pos, (entity) => observedValues.push(world.get(entity, Pos).x));
  world.remove(world.create(Pos({ x: 1 })), Pos);
  world.destroy(world.create(Pos({ x: 2 })));
  expect(observedValues).toEqual([1, 2]);
});

test("no observer is notified of a component that an earlier observer removed", () => {
  const world = createTestWorld();
  const trackedEntities = new Set();
  world.onAdd(Pos, (entity) => world.destroy(entity));
  world.onAdd(Pos, (entity) => trackedEntities.add(entity));
  world.onRemove(Pos, (entity) => trackedEntities.delete(entity));
  world.create(Pos);
  world.add(world.create(), Pos);
  expect([trackedEntities.size, world.count()]).toEqual([0, 0]);
});

test("a component that an observer adds to an entity being destroyed triggers onRemove", () => {
  const { world, log } = createObservedWorld();
  world.onRemove(Tag, (entity) => world.add(entity, Pos, { x: 3 }));
  world.destroy(world.create(Tag));
  expect(log).toEqual(["add 3", "remove 3"]);
});

test.each(["destroy", "remove"])(
  "onAdd and onRemove stay paired if an observer adds a component again during %s",
  (method) => {
    const world = createTestWorld();
    const calls: string[] = [];
    world.onAdd(Hp, () => calls.push("add"));
    world.onRemove(Hp, (entity) => {
      calls.push("remove");
      world.remove(entity, Hp);
      world.add(entity, Hp);
    });
    world[method](world.create(Hp), Hp);
    expect([calls, world.query(Hp).count()]).toEqual([["add", "remove"], 0]);
  },
);
