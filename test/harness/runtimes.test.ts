import { expect, test } from "vitest";
import { RUNTIMES, bundleProgram, runBundle } from "../support/runtimes.ts";

test("each runtime lacks the globals that the engine it simulates lacks", async () => {
  const bundle = await bundleProgram("console.log(typeof WebAssembly, typeof performance);");
  expect(await runBundle(bundle, "node")).toBe("object object");
  expect(await runBundle(bundle, "node-without-wasm")).toBe("undefined object");
  expect(await runBundle(bundle, "qjs")).toBe("undefined undefined");
});

test.each(RUNTIMES)("a program that throws fails on %s", async (runtime) => {
  await expect(runBundle(await bundleProgram('throw new Error("boom");'), runtime)).rejects.toThrow("boom");
});
