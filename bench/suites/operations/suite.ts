import assert from "node:assert/strict";
import type { Suite } from "../../harness/types.ts";

const CALLS = 1000;
const OPERATIONS = [
  "isAlive",
  "has",
  "get",
  "set, get",
  "ref, write, read",
  "set a string, get",
  "setEnabled, isEnabled",
  "add, remove a tag",
  "add, remove a shared value",
  "add, remove an object",
  "add, remove, observed",
  "create, destroy",
  "instantiate, destroy",
  "create a child, children, destroy",
  "buffer push, at, clear",
  "relate, targets, unrelate",
  "count a related query",
  "setSingleton, getSingleton",
  "send, read an event",
  "find a query, count, matches",
  "record, play set",
  "record, play add and remove",
  "record, play create and destroy",
  "update with ten systems",
];

export interface OperationParams {
  operation: string;
  /** The entities in the world. */
  size: number;
  calls: number;
}

export default {
  title: "Every operation",
  description:
    "Each operation on entities picked at random, in a small world and in a large one. The large one does not fit the processor's caches, and that is all that may slow it.",
  order: 4,
  unit: "ns per call",
  transpose: true,
  cases: OPERATIONS.map((operation) => ({ name: operation, params: { operation, calls: CALLS }, items: CALLS })),
  contenders: [
    { name: "GodotECS, 1,000 entities", file: "godotecs.ts", params: { size: 1000 } },
    { name: "GodotECS, 1,000,000 entities", file: "godotecs.ts", params: { size: 1_000_000 } },
  ],
  check(result, { size, runs }) {
    assert.deepEqual(result, [runs * CALLS, size]);
  },
} satisfies Suite<OperationParams, number[]>;
