import { World, component, configureThreads, field, sharedArray, write } from "godotecs";
import { afterAll, expect, test } from "vitest";
import { MAX_LOOP_ITERATIONS } from "../../src/compiler/lower/loops.ts";
import { compileJobSource } from "../../src/jobs/source.ts";
import { BACKENDS, describeEachBackend } from "./support.ts";
import { THREADED, waitForWorkers } from "./threads/support.ts";

const Timer = component(
  "loopLimit.Timer",
  { left: field.f32(4e7), n: field.i32(), small: field.u8(), started: field.u8() },
  { enableable: true },
);
const countDown = compileJobSource("(t) => {\nt.started = 1;\nwhile (t.left > 0) t.left -= 1;\n}", { name: "timer" });

afterAll(() => configureThreads({ count: 1 }));

describeEachBackend((run) => {
  test("an infinite loop aborts the job in its first rows, with an error that names the loop", () => {
    const world = new World();
    const entities = world.createMany(5000, Timer);
    expect(() => run(world.query(write(Timer)), countDown)).toThrow(/E110: timer:3: `while \(t.left > 0\).*1048576/);
    expect(entities.filter((entity) => world.get(entity, Timer).started).length).toBeLessThanOrEqual(16);
    expect(world.isIterating).toBe(false);
  });

  test.each([
    "for (;;) {}",
    "do t.n++; while (t.left)",
    "for (let i = 0; i < 9; i--) t.n++",
    "for (let i = 0; i < 9; i++) i = 0",
    "for (let i = 0; i < 9; t.n++) {}",
    "for (let i = 0; i < 1e6; i++) for (let j = 0; j < 1e6; j++) t.n++",
    "while (t.left) for (let j = 0; j < 1e6; j++) t.n++",
    "while (t.left) commands.destroy(thisEntity())",
  ])("%s exceeds the limit", (body) => {
    const world = new World();
    const commands = world.commandBuffer();
    world.create(Timer);
    expect(() => run(world.query(write(Timer)), compileJobSource(`(t, commands) => { ${body} }`), commands)).toThrow(
      /E110/,
    );
    expect(commands.count).toBe(0);
  });

  test("the limit is exact and applies to each row, and a skipped row does not count", () => {
    const world = new World();
    const entities = world.createMany(6, Timer({ left: MAX_LOOP_ITERATIONS }));
    world.setEnabled(world.create(Timer), Timer, false);
    run(world.query(write(Timer)), countDown);
    expect(entities.map((entity) => world.get(entity, Timer).left)).toEqual([0, 0, 0, 0, 0, 0]);
    world.set(entities[5], Timer, { left: MAX_LOOP_ITERATIONS + 1 });
    expect(() => run(world.query(write(Timer)), countDown)).toThrow(/E110/);
  });
});

test.each(BACKENDS)("a worker reports the infinite loop on %s, and runs the next job", (backend) => {
  configureThreads({ count: 3 });
  const world = new World();
  world.createMany(20_000, Timer);
  const query = world.query(write(Timer));
  expect(() => waitForWorkers(query.schedule(THREADED, countDown.on(backend))).complete()).toThrow(/E110: timer:3/);
  waitForWorkers(query.schedule(THREADED, compileJobSource("(t) => { t.n = 7; }"))).complete();
  expect(query.entities().every((entity) => world.get(entity, Timer).n === 7)).toBe(true);
});

test.each([
  "for (let i = 0; i < 100; i++) for (let j = -3; j <= t.small; j += 2) t.n += j",
  "for (let i = 7; i >= 0; i--) t.n += i",
  "for (let i = 0; i < array.length; i++) t.n += array[i]",
  "t.left %= t.n",
])("%s is provably bounded, and has no check", (body) => {
  const code = compileJobSource(`(t, array) => { ${body} }`).print(
    new World().query(write(Timer)),
    sharedArray("u8", 3),
  );
  expect(code).toContain("(loop\n");
  expect(code).not.toContain("call $abort");
});
