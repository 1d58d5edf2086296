import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/setup/paths.ts";
import { bundleProgram, runBundle } from "../support/runtimes.ts";

test("the epidemic peaks and ends, with the same output on one thread", async () => {
  const main = JSON.stringify(join(ROOT, "examples/epidemic/main.ts"));
  const singleThreadSource = `import { configureThreads } from "godotecs"; configureThreads({ count: 1 }); import(${main});`;
  const runProgram = async (source) => runBundle(await bundleProgram(source, { platform: "node" }));
  const [output, singleThreadOutput] = await Promise.all([`import ${main};`, singleThreadSource].map(runProgram));
  expect(singleThreadOutput).toBe(output);

  const days = [...output.matchAll(/^ *\d+ +(\d+) +(\d+)/gm)].map(([, ill, immune]) => ({
    ill: +ill,
    immune: +immune,
  }));
  expect(Math.max(...days.map(({ ill }) => ill))).toBeGreaterThan(5 * days[0].ill);
  expect(days.at(-1).ill).toBe(0);
  expect(days.at(-1).immune).toBeGreaterThan(10_000);
  expect(days.at(-1).immune).toBeLessThanOrEqual(20_000);
});
