// How snapshots and saves interact with change versions, watched buffers and scheduled jobs.
import { AudioEvent, AudioQueue, changed, job, loadWorld, saveWorld, send, system, write } from "godotecs";
import { expect, test } from "vitest";
import { Hit, Hp, Pos, Step, Tag } from "../support/components.ts";
import { createTestWorld } from "../support/world.ts";

function createChangeCountingWorld() {
  const world = createTestWorld();
  const changedCounts = [];
  const countChanges = (state) => {
    state.query(write(Hp), changed(Pos)).forEach((hp) => void hp.value++);
    state.query(write(Hp), changed(Tag)).forEach((hp) => void (hp.value += 100));
    if (state.query(Pos).changedSince(state.lastVersion)) state.world.rng.nextUint();
  };
  world.addSystem(system("count", { group: "fixedStep", onUpdate: countChanges }));
  world.addSystem(system("show", { onUpdate: (state) => changedCounts.push(state.query(changed(Pos)).count()) }));
  return { world, changedCounts };
}

test("after a restore the fixed step sees the changes that it saw before, and the other groups see everything", () => {
  const { world, changedCounts } = createChangeCountingWorld();
  const moved = world.create(Pos, Hp);
  world.create(Pos, Hp, Tag);
  const simulateThreeFrames = (target) => [1, 2, 3].map(() => (target.update(1 / 60), target.checksum()));
  for (const hasPendingChange of [false, true]) {
    world.update(1 / 60);
    if (hasPendingChange) world.set(moved, Pos, { x: 1 });
    const snapshot = world.snapshot();
    const expected = simulateThreeFrames(world);
    world.restore(snapshot);
    const second = world.snapshot();
    expect([simulateThreeFrames(world), changedCounts.slice(-3)]).toEqual([expected, [2, 0, 0]]);
    for (const target of [world, createChangeCountingWorld().world]) {
      target.restore(second);
      expect(simulateThreeFrames(target)).toEqual(expected);
    }
  }
});

test("audio events of a restored entity are queued", () => {
  const [world, queue] = [createTestWorld(), new AudioQueue()];
  const entity = world.create();
  world.buffer(entity, AudioEvent);
  queue.drain(world);
  const snapshot = world.snapshot();
  world.destroy(entity);
  world.restore(snapshot);
  world.buffer(entity, AudioEvent).push();
  queue.drain(world);
  expect(queue.pending).toBe(1);
});

test("a save includes the events that a scheduled job sent", () => {
  const world = createTestWorld();
  world.create(Hp);
  world.query(Hp).schedule(
    job((hp) => {
      send(Hit, { damage: hp.value });
    }),
  );
  const loaded = loadWorld(saveWorld(world), createTestWorld());
  const received = [];
  loaded.addSystem(system("reader", { onUpdate: (state) => received.push(...state.read(Hit)) }));
  loaded.update(0);
  expect(received).toEqual([{ damage: 10 }]);
});

test("every write to a buffer increments the world's version, and a read does not", () => {
  const world = createTestWorld();
  const entity = world.create();
  const steps = world.buffer(entity, Step);
  const incrementsVersion = (operation) => world.version < (operation(), world.version);
  const writes = [() => steps.push(), () => steps.set(0, { cost: 2 }), () => steps.removeAt(0), () => steps.clear()];
  expect(writes.map(incrementsVersion)).toEqual([true, true, true, true]);
  steps.push();
  expect(incrementsVersion(() => [...world.buffer(entity, Step)])).toBe(false);
});
