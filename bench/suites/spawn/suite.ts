import assert from "node:assert/strict";
import { type CountParams } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const COUNT = 100_000;
const BULK = "GodotECS, in bulk";
const EACH = "GodotECS, one at a time";

export default {
  title: "Spawn, in Godot",
  description: "Creates 100,000 objects, each at its own position. Removing them again is not timed.",
  order: 22,
  cases: [{ name: "100,000", params: { count: COUNT } }],
  contenders: [
    { name: BULK, file: "godotecs.ts", entry: "bulk", godot: true },
    { name: EACH, file: "godotecs.ts", entry: "each", godot: true },
    { name: "Node3D", file: "nodes.gd" },
  ],
  targets: [BULK, EACH].map((subject) => ({ subject, baseline: "Node3D", minSpeedup: 20 })),
  check(result, { count }) {
    assert.deepEqual(result, [count, (count * (count - 1)) / 2]);
  },
} satisfies Suite<CountParams, number[]>;
