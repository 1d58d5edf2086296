import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { World, component, configureThreads, field, foreignJob, optional, sharedArray, write } from "godotecs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { KERNEL_FLAGS, compileKernel } from "../../../scripts/setup/clang.ts";
import { ROOT } from "../../../scripts/setup/paths.ts";
import { bundleProgram, runBundle } from "../../support/runtimes.ts";
import { createScratchDirectory } from "../../support/scratch.ts";
import { THREADED, waitForWorkers } from "../threads/support.ts";

const A = component("foreign.A", { n: field.i32(), label: field.string(), small: field.u8() }, { enableable: true });
const B = component("foreign.B", { extra: field.f32(1000) });
const ONLY_N = { lanes: (a) => [a.n] };
const SOURCE = join(import.meta.dirname, "kernels.c");
const RUN_MODES = {
  run: (query, ...args) => query.run(...args),
  workers: (query, ...args) => waitForWorkers(query.schedule(THREADED, ...args)).complete(),
  "all threads": (query, ...args) => query.schedule(THREADED, ...args).complete(),
};

let wasm: Uint8Array;
beforeAll(async () => {
  configureThreads({ count: 3 });
  wasm = await compileKernel(SOURCE);
}, 600_000);
afterAll(() => configureThreads({ count: 1 }));

const compileSource = (text: string, flags = KERNEL_FLAGS) =>
  compileKernel(join(createScratchDirectory({ "k.c": text }), "k.c"), flags);

function createFixture(count = 4000) {
  const world = new World();
  const entities = Array.from({ length: count }, (_, n) => world.create(A({ n }), ...(n % 4 === 0 ? [B] : [])));
  return { world, entities, query: world.query(write(A)) };
}

test.each(Object.keys(RUN_MODES))(
  "C with static data, a stack and function pointers changes only the matching rows: %s",
  (mode) => {
    const everything = foreignJob(wasm, "everything");
    const { world, entities } = createFixture();
    const isDisabled = (n) => n < 2000 && n % 7 < 2;
    entities.forEach((entity, n) => world.setEnabled(entity, A, !isDisabled(n)));
    const [unrelated, version] = [createFixture(), world.version];
    const before = unrelated.world.checksum();
    RUN_MODES[mode](world.query(write(A), optional(B)), everything, 100, sharedArray("i32", [0, 20]));
    const getExpected = (n) => (n % 8) ** 2 * (n % 2 ? -1 : 2) + 120 + (n % 4 === 0 ? 1000 : 0);
    expect(entities.map((entity) => world.get(entity, A))).toEqual(
      entities.map((_, n) => ({ n: isDisabled(n) ? n : getExpected(n), label: "", small: +!isDisabled(n) })),
    );
    expect([A, B].map((definition) => world.query(definition).changedSince(version))).toEqual([true, false]);
    expect(unrelated.world.checksum()).toBe(before);
  },
);

test.each(Object.keys(RUN_MODES))("a stack overflow or a trap throws, and corrupts no other data: %s", (mode) => {
  const worlds = [createFixture()];
  const [recurse, variable, divide] = ["recurse", "variable", "divide"].map((name) => foreignJob(wasm, name, ONLY_N));
  const { world, query, entities } = createFixture(1500);
  for (const kernel of [recurse, variable, divide]) RUN_MODES[mode](query, kernel, 3);
  worlds.push(createFixture());
  const computeChecksums = () =>
    [world, ...worlds.map((fixture) => fixture.world)].map((checkedWorld) => checkedWorld.checksum());
  const before = computeChecksums();
  expect(() => RUN_MODES[mode](query, recurse, 2000)).toThrow(/E121: The foreign kernel recurse trapped/);
  expect(() => RUN_MODES[mode](query, variable, 100_000)).toThrow(/E121.*variable/);
  expect(() => RUN_MODES[mode](query, divide, 0)).toThrow(/E121.*divide by zero/);
  expect(computeChecksums()).toEqual(before);

  RUN_MODES[mode](query, recurse, 5);
  expect(world.get(entities[9], A).n).toBe(5);
  RUN_MODES[mode](query, foreignJob(wasm, "variable", { ...ONLY_N, stackBytes: 2 ** 19 }), 100_000);
  expect(world.get(entities[9], A).n).toBe(100_000);
});

test("a module that could corrupt the arena is rejected", async () => {
  const omitFlags = (...flags) => KERNEL_FLAGS.filter((flag) => !flags.includes(flag));
  const fixedAddressFlags = ["--target=wasm32", "-O2", "-nostdlib", "-Wl,--no-entry,--export-all,--import-memory"];
  const expectRejected = async (bytes, pattern) => {
    const module = await bytes;
    expect(() => createFixture(1).query.run(foreignJob(module, "variable", ONLY_N), 1)).toThrow(pattern);
  };
  const createKernelSource = (body) => `float sinf(float); void variable(int count, int *n, int k) { ${body} }`;
  await expectRejected(compileKernel(SOURCE, fixedAddressFlags), /E123.*fixed addresses/);
  await expectRejected(compileKernel(SOURCE, omitFlags("-Xclang", "-disable-red-zone")), /E123.*-disable-red-zone/);
  await expectRejected(compileSource(createKernelSource("*n = __builtin_wasm_memory_grow(0, 1);")), /E123.*malloc/);
  await expectRejected(
    compileSource(createKernelSource("*n = sinf(k);"), [...KERNEL_FLAGS, "-Wl,--allow-undefined"]),
    /E123.*"sinf"/,
  );
  await expectRejected(wasm.subarray(0, 50), /E123.*not valid/);
});

test("a mismatch of names, lanes or arguments throws", () => {
  const { query } = createFixture(1);
  expect(() => foreignJob(wasm, "divid")).toThrow(/E123.*Did you mean "divide"/);
  expect(() => query.run(foreignJob(wasm, "divide", ONLY_N))).toThrow(
    /E124.*expected 1 arguments after the lanes, received 0/,
  );
  expect(() => query.run(foreignJob(wasm, "divide", ONLY_N), "2")).toThrow(/E124.*"2"/);
  expect(() => query.run(foreignJob(wasm, "divide", { lanes: (a) => [a.m] }), 1)).toThrow(/E124.*undefined/);
  expect(() => query.run(foreignJob(wasm, "divide", { lanes: (a) => [a.n, a.n, a.n] }))).toThrow(/E124.*3 pointers/);
});

test("the manual's example works as it is written", async () => {
  const page = readFileSync(join(ROOT, "docs/guide/foreign-kernels.md"), "utf8");
  const getCodeBlock = (language) => new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(page)![1];
  expect(
    getCodeBlock("sh")
      .split(/[\s\\]+/)
      .slice(1, -4),
  ).toEqual(KERNEL_FLAGS);
  const file = join(createScratchDirectory(), "fall.wasm");
  writeFileSync(file, await compileSource(getCodeBlock("c")));
  const program = getCodeBlock("js").replace('"fall.wasm"', JSON.stringify(file));
  const printed = await runBundle(await bundleProgram(program, { platform: "node" }));
  expect(printed).toBe(/\/\/ prints: (.*)\n$/.exec(program)![1]);
});
