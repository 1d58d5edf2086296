import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RUNTIMES, bundleProgram, runBundle } from "../support/runtimes.ts";

const PROGRAM = `
import { World, component, field, job, random, reduction, vec3, write } from "godotecs";
const Body = component("Body", { pos: field.vec3(), heat: field.f64(), hits: field.u8() });
const total = reduction("sum");
const stir = job((body, dt) => {
  body.pos = vec3.addScaled(body.pos, { x: Math.sin(random() * 9), y: Math.exp(random()), z: random() ** 1.5 }, dt);
  body.heat = (body.heat + vec3.length(body.pos)) % 0.7;
  if (random() < 0.01) body.pos.x = Math.sqrt(-dt);
  body.hits += 100;
  total.add(body.hits * random());
});
const world = new World({ seed: 3 });
world.createMany(1001, Body);
for (let step = 0; step < 5; step++) world.query(write(Body)).run(stir, 0.25);
console.log(JSON.stringify([stir.backend, total.value, world.checksum(), typeof TextEncoder]));
`;

test("a bundle has bit-identical results in Node, without WebAssembly and in QuickJS, and contains no parser", async () => {
  const bundle = await bundleProgram(PROGRAM);
  expect(readFileSync(bundle, "utf8")).not.toMatch(/acorn|magic-string|unplugin/);
  const [node, nodeWithoutWasm, qjs] = await Promise.all(
    RUNTIMES.map(async (runtime) => JSON.parse(await runBundle(bundle, runtime))),
  );
  const [, total, checksum] = node;
  expect(total).toBeGreaterThan(0);
  expect([node, nodeWithoutWasm, qjs]).toEqual([
    ["wasm-simd", total, checksum, "function"],
    ["js", total, checksum, "function"],
    ["js", total, checksum, "undefined"],
  ]);
});

test("WebAssembly is assembled where there is no TextEncoder", async () => {
  const banner = { js: "delete globalThis.TextEncoder; delete globalThis.TextDecoder;" };
  const [backend, , , encoder] = JSON.parse(await runBundle(await bundleProgram(PROGRAM, { banner })));
  expect([backend, encoder]).toEqual(["wasm-simd", "undefined"]);
});

test("esbuild fails on code outside the subset, and a bundle built without the plugin throws E100", async () => {
  await expect(bundleProgram(PROGRAM.replace("100", "Date.now()"))).rejects.toThrow(/E101: .*main\.ts:9: `Date\.now`/);
  await expect(runBundle(await bundleProgram(PROGRAM, { plugins: [] }))).rejects.toThrow(
    /E100: No build step compiled/,
  );
});

test("a syntax error in a file with jobs quotes its line", async () => {
  const source = 'import { job } from "godotecs";\r\n  const speed = ) 5;\r\nexport const idle = job(() => {});';
  await expect(bundleProgram(source)).rejects.toThrow(/E101: .*main\.ts:2: `const speed = \) 5;`: Unexpected token/);
});
