import assert from "node:assert/strict";
import type { Suite } from "../../harness/types.ts";

const COUNT = 100_000;
const createCase = (name: string, size: number, branching: number) => ({
  name,
  params: { count: COUNT, size, branching },
  items: COUNT,
});

function computeDepths(size: number, branching: number): number[] {
  const depths = [0];
  for (let i = 1; i < size; i++) depths.push(depths[Math.floor((i - 1) / branching)] + 1);
  return depths;
}

export interface ForestParams {
  count: number;
  /** The entities in one tree. */
  size: number;
  branching: number;
}

export default {
  title: "Hierarchy, in Godot",
  description:
    "Every root of a forest of 100,000 moves, and every world transform is computed. " +
    "A node's is computed on demand, so GDScript reads each once.",
  order: 21,
  cases: [createCase("Trees of 10", 10, 3), createCase("One tree", COUNT, 4), createCase("Chains of 100", 100, 1)],
  contenders: [
    { name: "GodotECS", file: "godotecs.ts", godot: true },
    { name: "Node3D", file: "nodes.gd" },
  ],
  targets: [{ subject: "GodotECS", baseline: "Node3D", minSpeedup: 10 }],
  // Each child is one unit above its parent, and each run moves the roots one unit along x.
  check(result, { count, size, branching, runs }) {
    const heights = computeDepths(size, branching).reduce((sum, depth) => sum + depth);
    assert.deepEqual(result, [count * runs, (heights * count) / size]);
  },
} satisfies Suite<ForestParams, number[]>;
