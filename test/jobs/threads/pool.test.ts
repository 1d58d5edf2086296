import * as threads from "node:worker_threads";
import { World, component, configureThreads, field, job, threadCount, write } from "godotecs";
import { afterAll, expect, test } from "vitest";
import { bundleProgram, runBundle } from "../../support/runtimes.ts";
import { THREADED, waitForWorkers } from "./support.ts";

const A = component("pool.A", { n: field.i32() });
const increment = job((a) => void a.n++);

afterAll(() => configureThreads({ count: 1 }));

/** Real threads, whose workers first run `prelude`. */
function createPlatform(prelude: string) {
  class Worker extends threads.Worker {
    constructor(source, options) {
      super(source, { ...options, workerData: { ...options.workerData, source: prelude + options.workerData.source } });
    }
  }
  return { ...threads, Worker };
}

function createFixture() {
  const world = new World();
  const entities = world.createMany(20_000, A);
  return {
    world,
    query: world.query(write(A)),
    getDistinctValues: () => [...new Set(entities.map((e) => world.get(e, A).n))],
  };
}

test("a worker that dies in a job causes an error on the main thread, and new workers run the next job", () => {
  // The worker exits with batches claimed and no exit handler run, as an out-of-memory worker does.
  const prelude = "WebAssembly.Instance = function () { process.removeAllListeners('exit'); process.exit(1); };";
  configureThreads({ count: 3, platform: createPlatform(prelude) });
  const { world, query, getDistinctValues } = createFixture();
  const first = query.schedule(THREADED, increment);
  const second = waitForWorkers(query.schedule(THREADED, increment));
  expect(getDistinctValues).toThrow(/E122: A worker thread died while the job at .*pool.test.ts:8/);
  expect(() => first.complete()).toThrow(/E122/);
  expect(() => second.complete()).toThrow(/E122/);

  query.forEach((a) => void (a.n = 0));
  waitForWorkers(query.schedule(THREADED, increment.on("js"))).complete();
  expect([getDistinctValues(), threadCount(), world.count()]).toEqual([[1], 3, 20_000]);
});

test("a trap in a worker causes an error on the main thread, and the workers stay usable", () => {
  const prelude = "WebAssembly.Instance = function () { throw new WebAssembly.RuntimeError('unreachable'); };";
  configureThreads({ count: 2, platform: createPlatform(prelude) });
  const { query, getDistinctValues } = createFixture();
  for (let attempt = 0; attempt < 2; attempt++)
    expect(() => waitForWorkers(query.schedule(THREADED, increment)).complete()).toThrow(/E121.*unreachable/);
  waitForWorkers(query.schedule(THREADED, increment.on("js"))).complete();
  expect(getDistinctValues()).toEqual([1]);
});

test("if workers cannot start, jobs run on the main thread", () => {
  configureThreads({ count: 2, platform: createPlatform("throw new Error('no');") });
  const { query, getDistinctValues } = createFixture();
  for (let i = 0; i < 3; i++) waitForWorkers(query.schedule(THREADED, increment)).complete();
  expect([getDistinctValues(), threadCount()]).toEqual([[3], 1]);
});

const PROGRAM = `
  import { World, component, configureThreads, field, job, threadCount, write } from "godotecs";
  configureThreads({ count: 3 });
  const A = component("A", { n: field.i32() });
  const world = new World();
  const [first] = world.createMany(50000, A);
  const bump = job((a) => { a.n += 2; });
  const handle = world.query(write(A)).schedule({ batchSize: 1 }, bump);
  while (!handle.isCompleted);
  console.log(threadCount(), world.get(first, A).n);
`;

test("a minified bundle uses threads, whose idle workers use no CPU and let the process exit", async () => {
  const idle = `
    // Starting the threads takes CPU time for as long as the machine is busy. Spinning threads would never stop.
    let isIdle = false;
    for (let sample = 0; sample < 200 && !isIdle; sample++) {
      const before = process.cpuUsage();
      await new Promise((resolve) => setTimeout(resolve, 500));
      isIdle = process.cpuUsage(before).user < 5000;
    }
    console.log(isIdle ? "idle" : "busy");
    world.query(write(A)).schedule({ batchSize: 1 }, bump);`;
  expect(await runBundle(await bundleProgram(PROGRAM + idle, { minify: true, keepNames: true }))).toBe("3 2\nidle");
});

test("with no threads or no WebAssembly, schedule runs on the main thread", async () => {
  const bundle = await bundleProgram(PROGRAM);
  for (const runtime of ["qjs", "node-without-wasm"] as const) expect(await runBundle(bundle, runtime)).toBe("1 2");
});
