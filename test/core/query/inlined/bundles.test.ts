import { execa } from "execa";
import { expect, test } from "vitest";
import { RUNTIMES, bundleProgram, runBundle } from "../../../support/runtimes.ts";

const PRELUDE = `import { World, component, explainLoops, field, write } from "godotecs";
const Spot = component("Spot", { x: field.f32(1) });
const world = new World();
world.createMany(1000, Spot);
const query = world.query(write(Spot));`;

test.each(RUNTIMES)(
  "a loop has the same result on %s, and is vectorized after its warm-up where WebAssembly exists",
  async (runtime) => {
    const bundle = await bundleProgram(`${PRELUDE}
    const step = (by: number) => query.forEach((spot) => { spot.x += by / 3; });
    step(1);
    const early = explainLoops()[0].outcome;
    for (let frame = 1; frame < 200; frame++) step(1);
    console.log(early, explainLoops()[0].outcome, world.get(query.entities()[999], Spot).x);`);
    let x = 1;
    for (let frame = 0; frame < 200; frame++) x = Math.fround(x + 1 / 3);
    expect(await runBundle(bundle, runtime)).toBe(`inlined ${runtime === "node" ? "simd" : "inlined"} ${x}`);
  },
);

test("a stack trace from an inlined loop maps to the original line and column", async () => {
  const source = `${PRELUDE}
query.forEach((
  spot,
) => {
  for (const [other] of query.rows()) {
    spot.x += other.x; throw new Error("here");
  }
});`;
  const bundle = await bundleProgram(source, { sourcemap: "inline", minify: true });
  const { stderr } = await execa(process.execPath, ["--enable-source-maps", bundle], { reject: false });
  expect(stderr).toMatch(/Error: here\n.*main\.ts:10:30/);
});

test("an inlined loop does not allocate per entity", async () => {
  const bundle = await bundleProgram(`${PRELUDE}
    world.createMany(99_000, Spot);
    const found: number[] = [];
    const step = () => {
      query.forEach((spot, entity) => { if ((spot.x += 0.5) < 0) found.push(entity); });
      for (const [spot, entity] of query.rows()) if ((spot.x += 0.5) < 0) found.push(entity);
    };
    const measureHeapGrowth = () => {
      const before = process.memoryUsage().heapUsed;
      step();
      return Math.abs(process.memoryUsage().heapUsed - before);
    };
    let minGrowth = Infinity;
    for (let frame = 0; frame < 5000 && minGrowth > 20_000; frame++) minGrowth = measureHeapGrowth();
    console.log(minGrowth);`);
  expect(Number(await runBundle(bundle))).toBeLessThanOrEqual(20_000);
});
