import {
  World,
  component,
  configureThreads,
  defer,
  field,
  inline,
  job,
  random,
  system,
  without,
  write,
} from "godotecs";
import { afterAll, expect, test } from "vitest";
import { THREADED } from "./threads/support.ts";

const A = component("definition.A", { v: field.f32(1) });
const B = component("definition.B", { v: field.f32(2) });
const Frozen = component("definition.Frozen", {});

afterAll(() => configureThreads({ count: 1 }));

test("a job runs only on a query that matches its declared terms", () => {
  const world = new World();
  const entity = world.create(A, B);
  const copy = job([write(A), B, without(Frozen)], (a, b) => void (a.v = b.v + 10));
  for (const query of [
    world.query(write(B), write(A), without(Frozen)),
    world.query(write(A), B),
    world.query(write(A)),
  ]) {
    expect(() => query.run(copy)).toThrow(/E106.*terms of the job/);
    expect(() => query.schedule(copy)).toThrow(/E106.*terms of the job/);
  }
  expect(() => world.query(write(B)).run(job([B], (b) => void (b.v = 0)))).toThrow(/E103.*read-only/);
  world.query(without(Frozen), write(A), write(B)).run(copy);
  expect([world.get(entity, A).v, world.get(entity, B).v]).toEqual([12, 2]);
});

test("a job created in each frame stops compiling, and sees each frame's captured values", () => {
  const world = new World();
  const entity = world.create(A);
  const query = world.query(write(A));
  const kernels = new Set();
  for (let frame = 0; frame < 40; frame++) {
    const [offset, settings, isOdd, calls] = [frame / 2, Object.freeze({ scale: frame }), frame % 2 === 1, []];
    const addOffset = inline((x) => x + offset);
    const report = calls.push.bind(calls);
    const update = job((a) => {
      a.v = addOffset(settings.scale) + (isOdd ? offset : 0);
      defer(report, a.v);
    });
    query.run(update);
    const expected = frame + offset * (isOdd ? 2 : 1);
    expect([world.get(entity, A).v, calls]).toEqual([expected, [expected]]);
    if (frame >= 10) kernels.add(update.prepare(query, []).kernel);
  }
  expect(kernels.size).toBe(2);
});

test("jobs from one factory each use their own constants", () => {
  const world = new World();
  const entity = world.create(A);
  const createJob = (value) => job((a) => void (a.v = value));
  const jobs = Array.from({ length: 20 }, (_, value) => createJob(value));
  for (const value of [...jobs.keys(), 0, 19, 9]) {
    world.query(write(A)).run(jobs[value]);
    expect(world.get(entity, A).v).toBe(value);
  }
});

test("random() in presentation or between frames does not change the simulation", () => {
  const addRandom = job((a) => void (a.v += random()));
  const simulate = (fps) => {
    const world = new World({ seed: 1 });
    const entity = world.create(A, B);
    world.addSystem(system("roll", { group: "fixedStep", onUpdate: (state) => state.query(write(A)).run(addRandom) }));
    world.addSystem(
      system("sparkle", { group: "presentation", onUpdate: (state) => state.query(write(B)).run(addRandom) }),
    );
    while (world.tick < 20) {
      world.update(1 / fps);
      world.query(write(B)).run(addRandom);
    }
    return world.get(entity, A).v;
  };
  expect(simulate(120)).toBe(simulate(60));
});

test("a scheduled job's commands have the same handles and order as with run", () => {
  configureThreads({ count: 2 });
  const spawn = job((_a, commands, target) => {
    commands.create(B);
    commands.set(target, A, { v: 5 });
  });
  const [scheduled, run] = [true, false].map((isScheduled) => {
    const world = new World();
    const commands = world.commandBuffer();
    const [target] = world.createMany(5000, A);
    if (isScheduled) world.query(A).schedule(THREADED, spawn, commands, target);
    else world.query(A).run(spawn, commands, target);
    const created = world.create();
    commands.set(target, A, { v: 6 });
    commands.playback();
    return [created, world.get(target, A).v];
  });
  expect(scheduled).toEqual(run);
});
