import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { runAsJob, runAsReference } from "./differential.ts";
import { generateProgram } from "./programs.ts";

const PROGRAM_COUNT = Number(process.env.GODOTECS_PROGRAMS ?? 120);
const FIRST_SEED = Number(process.env.GODOTECS_SEED ?? 1);

test("random programs match the reference bit for bit on both back ends", () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAM_COUNT; seed++) {
    // Covers every remainder length, and several chunks for every 20th seed.
    const entityCount = seed % 20 === 0 ? 400 + (seed % 17) : seed % 37;
    const expected = runAsReference(seed, entityCount);
    const [simd, js] = ["wasm-simd", "js"].map((backend) => runAsJob(seed, entityCount, backend));
    if (isDeepStrictEqual(simd.result, expected) && isDeepStrictEqual(js, simd)) continue;
    const label = `seed ${seed}: ${generateProgram(seed).job}\n`;
    expect(js.result, `js, ${label}`).toEqual(expected);
    expect(simd.result, `wasm-simd, ${label}`).toEqual(expected);
    expect(simd.bytes, label).toBe(js.bytes);
  }
});
