import {
  Random,
  World,
  arenaUsage,
  changed,
  component,
  configureThreads,
  defer,
  event,
  field,
  job,
  lookup,
  random,
  reduction,
  rowIndex,
  send,
  sharedArray,
  system,
  thisEntity,
  write,
  writeRow,
} from "godotecs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { THREADED, waitForWorkers } from "./support.ts";

const A = component("threads.A", { n: field.i32() }, { enableable: true });
const B = component("threads.B", { n: field.i32() });
const Link = component("threads.Link", { to: field.entity(), seen: field.i32() });
const Ping = event("threads.Ping", { row: field.i32() });
const ROW_COUNT = 6000;

/** Slow enough that a reader that failed to wait for it would see stale values. */
const slowAdd = job((a, by) => {
  for (let i = 0; i < 300; i++) a.n += by;
});
const double = job((a) => void (a.n *= 2));
const copy = job((to, from) => void (to.n = from.n));
const readLinkTarget = job((link) => void (link.seen = lookup(link.to, A)?.n ?? -1));
const sum = job((a, total) => total.add(a.n));
const writeOutput = job((a, out) => writeRow(out, a.n + rowIndex()));
const readInput = job((b, from) => void (b.n = from.get(from.length - 1 - rowIndex())));
const addRandom = job((a) => void (a.n += random() * 100));
const destroyAndSpawn = job((a, commands) => {
  if (a.n % 50 === 0) commands.destroy(thisEntity());
  if (rowIndex() % 70 === 0) commands.create(A({ n: rowIndex() }), B);
});

function createFixture() {
  const world = new World({ seed: 3 });
  const entities = world.createMany(ROW_COUNT, A, B);
  return { world, last: entities[ROW_COUNT - 1], entities, writeA: world.query(write(A)) };
}

afterAll(() => configureThreads({ count: 1 }));

describe.each([1, 3])("on %i threads", (count) => {
  beforeAll(() => configureThreads({ count }));

  test("jobs that conflict run in order", () => {
    const { world, writeA } = createFixture();
    writeA.schedule(THREADED, slowAdd, 1);
    world.query(write(B), A).schedule(THREADED, copy);
    waitForWorkers(writeA.schedule(THREADED, double));
    const observed = new Set();
    world.query(A, B).forEach((a, b) => observed.add(`${a.n} ${b.n}`));
    expect([...observed]).toEqual(["600 300"]);
  });

  test("every kind of access to a job's data completes the job first", () => {
    const { world, writeA, entities, last } = createFixture();
    const total = reduction("sum");
    const accessors = [
      () => world.get(entities[0], A).n,
      () => world.ref(last, A).n,
      () => [...world.query(A).chunks()].map((chunk) => chunk.read(A).n[0])[0],
      () => (world.query(A).run(sum, total), total.value / ROW_COUNT),
      () => (world.add(last, Link), world.get(last, A).n),
      () => (world.setEnabled(last, A, true), world.get(last, A).n),
    ];
    for (const [index, read] of accessors.entries()) {
      const handle = writeA.schedule(THREADED, slowAdd, 1);
      expect(read()).toBe(300 * (index + 1));
      expect(handle.isCompleted).toBe(true);
    }
  });

  test("a write on the main thread waits for a job that reads", () => {
    const { world, writeA, last } = createFixture();
    writeA.schedule(THREADED, slowAdd, 1);
    world.query(write(B), A).schedule(THREADED, copy);
    world.set(last, A, { n: 7 });
    expect(world.get(last, B).n).toBe(300);
  });

  test("lookups, shared arrays and reductions order jobs too, across worlds as well", () => {
    const { world, writeA, entities } = createFixture();
    const links = entities.slice(0, 3000).map((to) => world.create(Link({ to })));
    const other = createFixture();
    const [total, out] = [reduction("sum"), sharedArray("i32", ROW_COUNT)];
    writeA.schedule(THREADED, slowAdd, 1);
    world.query(write(Link)).schedule(THREADED, readLinkTarget);
    world.query(A).schedule(THREADED, writeOutput, out);
    other.world.query(write(B)).schedule(THREADED, readInput, out);
    world.query(A).schedule(THREADED, sum, total);
    writeA.schedule(THREADED, double);
    expect(other.world.get(other.entities[0], B).n).toBe(300 + ROW_COUNT - 1);
    expect(total.value).toBe(300 * ROW_COUNT);
    expect(links.every((link) => world.get(link, Link).seen === 300)).toBe(true);
    writeA.schedule(THREADED, slowAdd, 1);
    world.query(A).schedule(THREADED, writeOutput, out);
    expect(out.view[ROW_COUNT - 1]).toBe(900 + ROW_COUNT - 1);
  });

  test("`after` orders jobs that share nothing", () => {
    const { world, writeA } = createFixture();
    const first = writeA.schedule(THREADED, slowAdd, 1);
    world
      .query(write(B))
      .schedule({ after: [first] }, double)
      .complete();
    expect(first.isCompleted).toBe(true);
  });

  test("a job uses the enable bits from when it was scheduled, and does not write skipped rows", () => {
    const { world, writeA, entities } = createFixture();
    for (let i = 0; i < ROW_COUNT; i += 3) world.setEnabled(entities[i], A, false);
    writeA.schedule(THREADED, slowAdd, 1);
    world.query(B, A).count();
    world.setEnabled(entities[0], A, true);
    expect(entities.every((entity, i) => world.get(entity, A).n === (i % 3 ? 300 : 0))).toBe(true);
  });

  test("what a job writes counts as changed, and what it reads does not", () => {
    const { world } = createFixture();
    const before = world.version;
    world.query(changed(B)).forEach(() => {});
    world.query(write(B), A).schedule(THREADED, copy);
    expect(world.query(changed(B)).count()).toBe(ROW_COUNT);
    expect(world.query(A).changedSince(before)).toBe(false);
  });

  test("deferred calls run in row order before schedule returns, as with run", () => {
    const { world } = createFixture();
    const calls: (number | string)[] = [];
    const recordRow = (row: number) => calls.push(row);
    const handle = world.query(A).schedule(
      THREADED,
      job(() => defer(recordRow, rowIndex())),
    );
    calls.push("returned");
    handle.complete();
    expect(calls).toEqual([...Array.from({ length: ROW_COUNT }, (_, row) => row), "returned"]);
  });

  test("a system's jobs have recorded their commands and events when it returns, and the frame completes the other jobs", () => {
    const { world, writeA } = createFixture();
    const ping = job((_a, commands) => {
      if (rowIndex() % 1000 !== 0) return;
      send(Ping, { row: rowIndex() });
      commands.destroy(thisEntity());
    });
    let observed, handle;
    world.addSystem(
      system(`threads.Send${count}`, { onUpdate: (s) => void s.query(A).schedule(THREADED, ping, s.commands) }),
    );
    world.addSystem(
      system(`threads.Read${count}`, {
        onUpdate(state) {
          observed = [world.count(), Array.from(state.read(Ping), ({ row }) => row)];
          handle = writeA.schedule(THREADED, slowAdd, 1);
        },
      }),
    );
    world.update(1 / 60);
    expect(observed).toEqual([ROW_COUNT - 6, [0, 1000, 2000, 3000, 4000, 5000]]);
    expect(handle.isCompleted).toBe(true);
  });

  test("inside a loop a job runs synchronously", () => {
    const { world, writeA } = createFixture();
    const observed = new Set();
    world.query(A).forEach((a) => {
      if (observed.size === 0) writeA.schedule(THREADED, slowAdd, 1);
      observed.add(a.n);
    });
    expect([...observed]).toEqual([300]);
  });

  test("the arena can grow while jobs run, and workers can access the new memory", () => {
    const { world, writeA, last } = createFixture();
    waitForWorkers(writeA.schedule(THREADED, slowAdd.on("js"), 1));
    for (let i = 0; i < 40; i++) writeA.schedule(THREADED, slowAdd, 1);
    const largeArray = sharedArray("u8", arenaUsage().carvedBytes * 4 + 2 ** 23);
    const out = sharedArray("i32", 2 ** 21);
    for (const variant of [writeOutput, writeOutput.on("js")]) {
      out.view.fill(0, 0, ROW_COUNT);
      waitForWorkers(world.query(A).schedule(THREADED, variant, out));
      expect(out.view[ROW_COUNT - 1]).toBe(41 * 300 + ROW_COUNT - 1);
    }
    expect(world.get(last, A).n).toBe(41 * 300);
    largeArray.dispose();
    out.dispose();
  });

  test("invalid options throw, and nothing leaks", () => {
    configureThreads({ count });
    const before = arenaUsage().usedBytes;
    const { world, writeA, last } = createFixture();
    expect(() => writeA.schedule({ batchSize: 0 }, double)).toThrow(/E120.*"batchSize".*received 0/);
    expect(() => writeA.schedule({ batch: 4 } as never, double)).toThrow(/E120.*"batch"/);
    expect(() => writeA.schedule({ after: [7 as never] }, double)).toThrow(/E120.*"after".*received 7/);
    expect(() => writeA.schedule((() => {}) as never)).toThrow(/E016/);
    const short = sharedArray("i32");
    expect(() => world.query(A).schedule(THREADED, writeOutput, short)).toThrow(/E109/);
    expect(() => configureThreads({ count: 0 })).toThrow(/E120.*"count".*received 0/);
    world.query(A).schedule(THREADED, sum, reduction("sum"));
    writeA.schedule(THREADED, addRandom);
    expect(world.get(last, B).n).toBe(0);
    writeA.schedule(THREADED, slowAdd, 1);
    world.dispose();
    expect(arenaUsage().usedBytes).toBe(before);
  });
});

test("a small query runs on the main thread, and a large one on the workers", () => {
  configureThreads({ count: 2 });
  const world = new World();
  world.createMany(100, A);
  expect(world.query(write(A)).schedule(double).isCompleted).toBe(true);
  expect(world.state.jobs).toBeUndefined();
  world.createMany(50_000, A);
  const handle = world.query(write(A)).schedule(slowAdd, 1);
  expect(world.state.jobs).toBeDefined();
  waitForWorkers(handle).complete();
  expect(world.state.jobs).toBeUndefined();
});

test("a random mix of jobs and changes has the same result on any number of threads, and as with run()", () => {
  const simulate = (count: number, mode: "run" | "schedule") => {
    configureThreads({ count });
    const { world, writeA, entities } = createFixture();
    for (const to of entities.slice(0, 2000)) world.create(Link({ to }));
    const [rng, commands] = [new Random(11), world.commandBuffer()];
    const [total, out, totals] = [reduction("sum"), sharedArray("i32", ROW_COUNT * 3), [] as number[]];
    const startJob = (query, ...args) => (mode === "run" ? query.run(...args) : query.schedule(THREADED, ...args));
    const pickEntity = () => entities[rng.nextUint() % ROW_COUNT];
    const steps = [
      () => startJob(writeA, addRandom),
      () => startJob(world.query(write(B)), double),
      () => startJob(world.query(write(B), A), copy),
      () => startJob(world.query(write(A), B), copy),
      () => startJob(world.query(write(Link)), readLinkTarget),
      () => startJob(world.query(A), sum, total),
      () => startJob(world.query(A), writeOutput, out),
      () => startJob(world.query(write(B)), readInput, out),
      () => rng.nextFloat() < 0.2 && totals.push(total.value),
      () =>
        rng.nextFloat() < 0.1 &&
        (startJob(writeA, addRandom), startJob(world.query(A), destroyAndSpawn, commands), commands.playback()),
      (entity = pickEntity()) => rng.nextFloat() < 0.2 && world.isAlive(entity) && world.setEnabled(entity, A, false),
    ];
    for (let step = 0; step < 1500; step++) steps[rng.nextUint() % steps.length]();
    return [world.checksum(), world.count(), totals];
  };
  const expected = simulate(1, "run");
  for (const count of [1, 2, 5]) expect(simulate(count, "schedule")).toEqual(expected);
});
