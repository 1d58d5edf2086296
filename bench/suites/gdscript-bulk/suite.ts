import assert from "node:assert/strict";
import { formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const SUBJECT = "GodotECS, from GDScript";
const TYPESCRIPT = "GodotECS, from TypeScript";
const NODES = "Nodes";
const UPDATES = 16;
const STEP = 1 / 64;

const createCase = (work: string, count: number) => ({
  name: `${work} ${formatCount(count)}`,
  entry: work,
  params: { work, count, step: STEP },
  items: count,
});
const cases = ["read", "write", "spawn", "move"].flatMap((work) => [
  createCase(work, 1_000),
  createCase(work, 100_000),
]);
const getCaseNames = (...works: string[]): string[] =>
  cases.filter(({ entry }) => works.includes(entry)).map(({ name }) => name);

export default {
  title: "Many entities from GDScript",
  description:
    "Reading and writing every position with `EcsQuery`, `spawn_many`, and a whole update of a world with one job from " +
    "`add_job`. The nodes are `Node3D`s in the tree. Clearing up after a spawn is not timed.",
  order: 21,
  cases,
  contenders: [
    { name: SUBJECT, file: "facade.gd" },
    {
      name: TYPESCRIPT,
      file: "facade.gd",
      bundle: "move.ts",
      params: { typescript: true },
      cases: getCaseNames("move"),
    },
    { name: NODES, file: "nodes.gd", cases: getCaseNames("read", "write", "spawn") },
  ],
  targets: [
    { subject: SUBJECT, baseline: [NODES], minSpeedup: 20, cases: ["read 100,000", "write 100,000", "spawn 100,000"] },
    { subject: SUBJECT, baseline: [TYPESCRIPT], maximum: 1.1, cases: getCaseNames("move") },
  ],
  check(result, { work, count, runs }) {
    const indices = (count * (count - 1)) / 2;
    const sum = { read: indices, write: indices * 2, spawn: count, move: count * runs * UPDATES * STEP }[work];
    assert.deepEqual(result, { count, sum });
  },
} satisfies Suite<{ work: string; count: number; step: number; typescript?: boolean }, unknown>;
