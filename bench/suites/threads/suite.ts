import assert from "node:assert/strict";
import { type CountParams, createCountCase } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const createContender = (name: string, threads: number) => ({
  name: `GodotECS, ${name}`,
  file: "godotecs.ts",
  params: { threads },
});

export interface ThreadParams extends CountParams {
  threads: number;
}

export default {
  title: "Threads",
  description: "A scheduled job that sums 16 sine waves for each entity, from `schedule` to `complete`.",
  order: 6,
  cases: [2_000, 20_000, 200_000].map(createCountCase),
  contenders: [createContender("one thread", 1), createContender("two threads", 2)],
  targets: [
    {
      subject: "GodotECS, two threads",
      baseline: "GodotECS, one thread",
      minSpeedup: 1.7,
      cases: ["20,000", "200,000"],
    },
  ],
  check([height, steps], { count, runs }) {
    let expected = 0;
    for (let i = 0; i < count; i++)
      for (let wave = 1; wave <= 16; wave++) expected += Math.sin((i / count) * wave) / wave;
    assert.ok(Math.abs(height / expected - 1) < 1e-4, `${height} is not ${expected}`);
    assert.equal(steps, count * runs);
  },
} satisfies Suite<ThreadParams, number[]>;
