import { isDeepStrictEqual } from "node:util";
import { configureThreads } from "godotecs";
import { afterAll, expect, test } from "vitest";
import { runAsJob, runAsReference } from "../../compiler/differential.ts";
import { generateProgram } from "../../compiler/programs.ts";
import { THREADED, waitForWorkers } from "./support.ts";

const PROGRAM_COUNT = Number(process.env.GODOTECS_PROGRAMS ?? 24) / 3;
const FIRST_SEED = Number(process.env.GODOTECS_SEED ?? 1);

afterAll(() => configureThreads({ count: 1 }));

test.each([1, 2, 4])("random programs on %i threads match the reference's results, bit for bit", (threadCount) => {
  configureThreads({ count: threadCount });
  const firstSeed = FIRST_SEED + threadCount * 1000;
  for (let seed = firstSeed; seed < firstSeed + PROGRAM_COUNT; seed++) {
    const entityCount = 500 + (seed % 37);
    const singleThreaded = runAsJob(seed, entityCount, "wasm-simd");
    const label = `seed ${seed}: ${generateProgram(seed).job}\n`;
    const expected = runAsReference(seed, entityCount);
    for (const [backend, wait] of [
      ["wasm-simd", waitForWorkers],
      [seed % 2 ? "js" : "wasm-simd", seed % 4 === 1 ? waitForWorkers : (handle) => handle],
    ] as const) {
      const scheduled = runAsJob(seed, entityCount, backend, (query, job, args) =>
        wait(query.schedule(THREADED, job, ...args)).complete(),
      );
      if (!isDeepStrictEqual(scheduled.result, expected)) expect(scheduled.result, label).toEqual(expected);
      expect(scheduled.bytes === singleThreaded.bytes, label).toBe(true);
    }
  }
});
