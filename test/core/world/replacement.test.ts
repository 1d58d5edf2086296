// Objects that hold handles while a load, a restore or a hot reload replaces the world's contents.
import v8 from "node:v8";
import vm from "node:vm";
import {
  CommandBuffer,
  Health,
  Name,
  component,
  defer,
  entityIndex,
  event,
  field,
  hotReload,
  job,
  loadWorld,
  saveWorld,
  system,
} from "godotecs";
import { describe, expect, test, vi } from "vitest";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

const CHECKPOINTS = {
  load(world) {
    const save = saveWorld(world);
    return () => loadWorld(save, world);
  },
  restore(world) {
    const snapshot = world.snapshot();
    return () => world.restore(snapshot);
  },
};

describe.each(Object.entries(CHECKPOINTS))("a %s", (_name, createCheckpoint) => {
  test("empties the world's command buffers, which stay usable", () => {
    const world = createTestWorld();
    const rewind = createCheckpoint(world);
    const [stale, other] = [world.commandBuffer(), world.commandBuffer()];
    const writer = stale.parallelWriter(1);
    writer.destroy(world.create(Health));
    stale.create(Health);
    rewind();
    const survivor = world.create(Name);
    const reserved = other.create(Name);
    expect(stale.count).toBe(0);
    stale.clear();
    writer.add(survivor, Health);
    stale.playback();
    other.playback();
    expect(world.entities()).toEqual([survivor, reserved]);
    expect(world.query(Health).entities()).toEqual([survivor]);
  });

  test("retains the commands of a buffer that is not bound to a world", () => {
    const world = createTestWorld();
    const commands = new CommandBuffer();
    commands.create(Health);
    createCheckpoint(world)();
    commands.playback(world);
    expect(world.count()).toBe(1);
  });

  test("is rejected in a job's deferred call", () => {
    const world = createTestWorld();
    const rewind = createCheckpoint(world);
    world.createMany(3, Health);
    const rewindEach = job((_health) => {
      defer(rewind);
    });
    expectErrorCode(() => world.query(Health).run(rewindEach), "E053");
    expect(world.count()).toBe(3);
  });

  test.each([
    ["onAdd", (world) => world.createMany(2, Health), 5],
    ["onSet", (world) => world.set(world.entities()[0], Health, { value: 1 }), 3],
    ["onRemove", (world) => world.query(Health).destroyAll(), 0],
  ])("is rejected in %s, and accepted afterwards", (hook, operate, expectedCount) => {
    const world = createTestWorld();
    world.createMany(3, Health);
    const rewind = createCheckpoint(world);
    world[hook](Health, rewind);
    expectErrorCode(() => operate(world), "E053", "observer");
    expect(world.count()).toBe(expectedCount);
    rewind();
    expect(world.count()).toBe(3);
  });
});

test("a restore keeps the commands that precede its snapshot, and only those", () => {
  const world = createTestWorld();
  const commands = world.commandBuffer();
  const first = commands.create(Health);
  const restoreEarlier = CHECKPOINTS.restore(world);
  commands.parallelWriter(1).create(Name);
  const restoreLater = CHECKPOINTS.restore(world);
  commands.destroy(first);
  restoreLater();
  expect(commands.count).toBe(2);
  restoreEarlier();
  commands.add(first, Name);
  commands.playback();
  expect([world.entities(), world.query(Health, Name).count()]).toEqual([[first], 1]);
});

test("an observer cannot dispose its world", () => {
  const world = createTestWorld();
  world.onAdd(Health, () => world.dispose());
  expectErrorCode(() => world.create(Health), "E053", "dispose");
  expect(world.isDisposed).toBe(false);
});

test("a ref from before a load does not resolve to the entity that reuses its handle", () => {
  const world = createTestWorld();
  const load = CHECKPOINTS.load(world);
  const health = world.ref(world.create(Health), Health);
  load();
  const other = world.create(Health);
  expectErrorCode(() => (health.value = 1), "E010", "before a load");
  expectErrorCode(() => health.value, "E010");
  expect(world.ref(other, Health).value).toBe(100);
});

test("a command for a definition that a hot reload changed is rejected", () => {
  const world = createTestWorld();
  const Old = hotReload(() => component("replacement.Ammo", { count: field.i32() }));
  const commands = world.commandBuffer();
  const entity = world.create();
  commands.add(entity, Old);
  commands.add(entity, Health);
  hotReload(() => component("replacement.Ammo", { count: field.f32() }));
  expectErrorCode(() => commands.playback(), "E044", "replacement.Ammo");
  expect(world.archetypeOf(entity).types).toEqual([Health.type]);
});

test("a reader that modifies an event affects neither other readers nor snapshots", () => {
  const Pushed = event("replacement.Pushed", { force: field.vec2() });
  const world = createTestWorld();
  const received = [];
  const onUpdate = (state) => {
    for (const { force } of state.read(Pushed)) received.push(force.x--);
  };
  for (const name of ["First", "Second"]) world.addSystem(system(name, { onUpdate }));
  world.send(Pushed, { force: { x: 7 } });
  const restore = CHECKPOINTS.restore(world);
  world.update(0);
  restore();
  world.update(0);
  expect(received).toEqual([7, 7, 7, 7]);
});

test("a collected command buffer frees its reserved handles, and a retained one keeps them", async () => {
  v8.setFlagsFromString("--expose-gc");
  const collectGarbage = vm.runInNewContext("gc");
  const world = createTestWorld();
  const retained = world.commandBuffer();
  const reserved = retained.create(Health);
  (() => world.commandBuffer().create(Health))();
  await vi.waitUntil(() => (collectGarbage(), world.state.entities.occupiedCount === 1), { timeout: 60_000 });
  expect(entityIndex(world.create())).toBe(1);
  retained.playback();
  expect(world.isAlive(reserved)).toBe(true);
});
