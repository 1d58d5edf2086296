import { EcsTime, FixedConfig, Health, World, addBuiltins, system, systemGroup, without } from "godotecs";
import { expect, test } from "vitest";
import { MAX_EVENT_BACKLOG } from "../../../src/core/world/parts/events.ts";
import { Hit, Pos, Tag } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

function createLoggedWorld() {
  const log = [];
  const createUpdateLogger = (name, options = {}) => system(name, { ...options, onUpdate: () => log.push(name) });
  const hooks = ["onCreate", "onStartRunning", "onUpdate", "onStopRunning", "onDestroy"];
  const createHookLogger = (name, options = {}) =>
    system(name, { ...options, ...Object.fromEntries(hooks.map((hook) => [hook, () => log.push(`${name}.${hook}`)])) });
  return { world: createTestWorld(), createUpdateLogger, createHookLogger, drainLog: () => log.splice(0).join(" ") };
}

test("update runs the four groups in order, and groups nest", () => {
  const { world, createUpdateLogger, drainLog } = createLoggedWorld();
  const outer = systemGroup("outer", { before: "variable1" });
  const inner = systemGroup("inner", { group: outer });
  world.addSystem(systemGroup("empty"));
  for (const group of ["presentation", "variable", "fixedStep", "initialization"])
    world.addSystem(createUpdateLogger(`${group}1`, { group }));
  world.addSystem(createUpdateLogger("deep", { group: inner }));
  world.addSystem(createUpdateLogger("shallow", { group: "outer" }));
  world.update(2 / 60);
  expect(drainLog()).toBe("initialization1 fixedStep1 fixedStep1 deep shallow variable1 presentation1");
  world.setSystemEnabled(outer, false);
  world.update(0);
  expect(drainLog()).toBe("initialization1 variable1 presentation1");
  expectErrorCode(() => world.addSystem(createUpdateLogger("lost", { group: "fixedstep" })), "E051", '"fixedStep"');
  expectErrorCode(() => world.addSystem(createUpdateLogger("deep")), "E051", "deep");
});

test("the order is a stable topological sort, and a cycle leaves the group unchanged", () => {
  const { world, createUpdateLogger, drainLog } = createLoggedWorld();
  const d = createUpdateLogger("d");
  for (const definition of [
    createUpdateLogger("a", { after: d }),
    createUpdateLogger("b"),
    createUpdateLogger("c", { before: ["d", "absent"] }),
    d,
    createUpdateLogger("e"),
  ])
    world.addSystem(definition);
  expectErrorCode(
    () => world.addSystem(createUpdateLogger("loop", { after: "a", before: "c" })),
    "E050",
    "a -> loop -> c -> d -> a",
  );
  world.update(0);
  expect(drainLog()).toBe("b c d a e");
});

test("the five lifecycle hooks are called in order", () => {
  const { world, createHookLogger, drainLog } = createLoggedWorld();
  const a = createHookLogger("a", { requires: [Pos, without(Tag)] });
  world.addSystem(a);
  world.setSystemEnabled(createHookLogger("never added"), true);
  expect(drainLog()).toBe("");
  world.update(0);
  expect(drainLog()).toBe("a.onCreate");
  const entity = world.create(Pos);
  world.update(0);
  world.update(0);
  expect(drainLog()).toBe("a.onStartRunning a.onUpdate a.onUpdate");
  world.add(entity, Tag);
  world.update(0);
  world.update(0);
  expect(drainLog()).toBe("a.onStopRunning");
  world.remove(entity, Tag);
  world.addSystem(createHookLogger("b"));
  expect(drainLog()).toBe("b.onCreate");
  world.update(0);
  drainLog();
  world.setSystemEnabled(a, false);
  world.update(0);
  expect(drainLog()).toBe("a.onStopRunning b.onUpdate");
  world.setSystemEnabled(a, true);
  world.update(0);
  expect(drainLog()).toBe("a.onStartRunning a.onUpdate b.onUpdate");
  world.dispose();
  expect(drainLog()).toBe("b.onStopRunning b.onDestroy a.onStopRunning a.onDestroy");
});

test("systems can be added and removed during an update, even inside a query iteration", () => {
  const { world, createUpdateLogger, createHookLogger, drainLog } = createLoggedWorld();
  const cleanup = system("cleanup", { onDestroy: (state) => state.commands.create(Tag) });
  const once = system("once", {
    onUpdate(state) {
      for (const name of ["once", "next"]) world.removeSystem(name);
      state.query(Pos).forEach(() => world.removeSystem(cleanup));
      world.addSystem(createUpdateLogger("later"));
    },
  });
  world.create(Pos);
  for (const definition of [once, createHookLogger("next"), cleanup]) world.addSystem(definition);
  world.update(0);
  world.update(0);
  expect([drainLog(), world.query(Tag).count()]).toEqual(["next.onCreate next.onDestroy later", 1]);
});

test("the fixed step accumulates time, limits substeps and publishes EcsTime", () => {
  const world = createTestWorld();
  const received = [];
  world.addSystem(system("late", { onUpdate: (state) => received.push([state.delta, state.fixedDelta, state.tick]) }));
  for (const delta of [-1, NaN, Infinity, undefined]) expect(world.tickFixed(delta)).toBe(0);
  for (let frame = 0; frame < 60; frame++) expect(world.tickFixed(1 / 60)).toBe(1);
  expect([world.tick, world.spillCount, world.lastFixedDelta]).toEqual([60, 0, 1 / 60]);
  expect([world.tickFixed(10), world.spillCount, world.tickFixed(0)]).toEqual([4, 1, 0]);
  world.setSingleton(FixedConfig, { targetHz: 8 });
  world.update(5 / 16);
  expect([world.alpha, received]).toEqual([0.5, [[5 / 16, 1 / 8, 66]]]);
  expect(world.getSingleton(EcsTime)).toMatchObject({ tick: 66, alpha: 0.5, delta: 5 / 16, fixedDelta: 1 / 8 });
  world.step();
  expect([world.tick, world.alpha]).toEqual([67, 0.5]);
});

test("a system that throws is named in the error, and the frame continues", () => {
  const { world, createUpdateLogger, drainLog } = createLoggedWorld();
  const cause = new Error("boom");
  world.create(Pos);
  world.addSystem(
    system("game.Faulty", {
      onUpdate: (state) =>
        state.query(Pos).forEach(() => {
          throw cause;
        }),
    }),
  );
  world.addSystem(createUpdateLogger("after"));
  const error = expectErrorCode(() => world.update(0), "E052", "game.Faulty", "boom");
  expect([error.cause, drainLog(), world.isIterating]).toEqual([cause, "after", false]);
  expect(error.stack.split("\n")[1]).toContain("systems.test.ts");

  const reported = [];
  world.onError = ({ code }) => reported.push(code);
  world.addSystem(system("Nested", { onUpdate: () => world.update(0) }));
  world.update(0);
  expect(reported).toEqual(["E052", "E053"]);
});

test("each group has its own random stream for each tick, the same in every world", () => {
  const samples = new Map();
  const createSamplingSystem = (group) =>
    system(`draw ${group}`, { group, onUpdate: ({ world, rng }) => samples.get(world).push(rng.nextUint()) });
  const systems = [createSamplingSystem("fixedStep"), createSamplingSystem("variable")];
  const worlds = [5, 5, 6].map((seed) => new World({ seed }));
  for (const world of worlds) {
    samples.set(world, []);
    for (const definition of systems) world.addSystem(definition);
  }
  for (let frame = 0; frame < 8; frame++) for (const world of worlds) world.update(1 / 120);
  const [first, sameSeed, other] = samples.values();
  expect(sameSeed).toEqual(first);
  expect(new Set([...first, ...other]).size).toBe(24);
});

test("each reader receives each event once, in order, for any number of fixed steps per frame", () => {
  const world = createTestWorld();
  const groups = ["initialization", "fixedStep", "variable", "presentation"];
  const received = groups.map(() => []);
  let sentCount = 0;
  let isSending = true;
  groups.forEach((group, i) => {
    world.addSystem(
      system(`read ${group}`, {
        group,
        onUpdate: (state) => received[i].push(...Array.from(state.read(Hit), (hit) => hit.damage)),
      }),
    );
    world.addSystem(
      system(`send ${group}`, { group, onUpdate: () => isSending && world.send(Hit, { damage: sentCount++ }) }),
    );
  });
  for (const steps of [0, 0, 0, 0, 0, 3, 0, 1, 4, 0, 0, 0, 2]) world.update(steps / 60);
  isSending = false;
  world.update(1 / 60);
  for (const damages of received) expect(damages).toEqual(Array.from({ length: sentCount }, (_, damage) => damage));
});

test("events left unread by an early exit are returned by the next read", () => {
  const world = createTestWorld();
  const received = [];
  world.addSystem(
    system("OneAFrame", {
      onUpdate(state) {
        const [hit] = state.read(Hit);
        received.push(hit?.damage);
      },
    }),
  );
  for (const damage of [1, 2, 3, 4]) world.send(Hit, { damage });
  for (let frame = 0; frame < 5; frame++) world.update(1 / 60);
  expect(received).toEqual([1, 2, 3, 4, undefined]);
});

test("the backlog of unread events is bounded", () => {
  const world = createTestWorld();
  const sendManyEvents = () => {
    for (let frame = 0; frame < 100; frame++) {
      for (let i = 0; i < 1000; i++) world.send(Hit);
      world.update(1 / 60);
    }
    return world.state.events.getChannel(Hit.type).events.length;
  };
  expect([sendManyEvents(), world.droppedEvents]).toEqual([1000, 0]);
  world.addSystem(system("Sleeper", { onUpdate: (state) => [...state.read(Hit)] }));
  world.update(1 / 60);
  world.setSystemEnabled("Sleeper", false);
  expect([sendManyEvents(), world.droppedEvents]).toEqual([MAX_EVENT_BACKLOG + 1000, 99_000 - MAX_EVENT_BACKLOG]);
  expectErrorCode(() => {
    for (let i = 0; i < 3e6; i++) world.send(Hit);
  }, "E054");
});

test("a group can be created implicitly by name, and positioned later", () => {
  const { world, createUpdateLogger, drainLog } = createLoggedWorld();
  for (const definition of [
    createUpdateLogger("a", { group: "combat" }),
    createUpdateLogger("b"),
    createUpdateLogger("c", { group: "combat" }),
  ])
    world.addSystem(definition);
  world.update(0);
  expect(drainLog()).toBe("a c b");
  expectErrorCode(() => world.addSystem(systemGroup("combat", { group: "combat" })), "E050");
  expectErrorCode(() => world.addSystem(systemGroup("combat", { before: "b", after: "b" })), "E050");
  world.addSystem(systemGroup("combat", { group: "presentation" }));
  world.update(0);
  expect(drainLog()).toBe("b a c");
  for (const group of ["fixed", "fixed_step", "init", "Variable", "presentaton"])
    expectErrorCode(() => world.addSystem(createUpdateLogger("lost", { group })), "E051");
});

test("requires accepts a query, and applies its terms in each world", () => {
  const { world, createUpdateLogger, drainLog } = createLoggedWorld();
  world.addSystem(createUpdateLogger("a", { requires: createTestWorld().query(Pos, without(Tag)) }));
  const entity = world.create(Pos, Tag);
  world.update(0);
  world.remove(entity, Tag);
  world.update(0);
  expect(drainLog()).toBe("a");
});

test("an event or a singleton can be paired with its values", () => {
  const world = createTestWorld();
  const received = [];
  world.addSystem(system("reader", { onUpdate: (state) => received.push(...state.read(Hit)) }));
  world.send(Hit({ damage: 4 }));
  world.setSingleton(FixedConfig({ targetHz: 30 }));
  world.update(0);
  expect([received, world.getSingleton(FixedConfig).targetHz]).toEqual([[{ damage: 4 }], 30]);
});

test("with step and tickFixed, dead entities remain until the next step at any frame rate", () => {
  const collectCounts = (advance) => {
    const world = createTestWorld();
    const counts = [];
    addBuiltins(world);
    world.addSystem(system("count", { group: "fixedStep", onUpdate: () => counts.push(world.count()) }));
    world.create(Health({ value: 0 }));
    advance(world);
    return counts;
  };
  expect(collectCounts((world) => [1, 2, 3].forEach(() => world.step()))).toEqual([1, 0, 0]);
  expect(collectCounts((world) => world.tickFixed(3 / 60))).toEqual([1, 0, 0]);
});
