import assert from "node:assert/strict";
import { formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const createCase = (count: number, clients: number) => ({
  name: `${formatCount(count)} to ${clients}`,
  params: { count, clients },
});

export interface ScaleParams {
  count: number;
  clients: number;
  radius?: number;
  /** The entities do not move. */
  rests?: boolean;
}

export default {
  title: "Replication at scale",
  description:
    "The server's side of the protocol in Node, with no sockets, for so many entities to so many clients. Positions go to 1 cm, " +
    "and there is no budget. Clients acknowledge after one to four ticks. With a radius, each sees about 3% of the entities.",
  order: 61,
  unit: "ms per tick",
  cases: [createCase(10_000, 1), createCase(10_000, 16), createCase(100_000, 1), createCase(100_000, 16)],
  contenders: [
    { name: "GodotECS, all moving", file: "godotecs.ts" },
    { name: "GodotECS, all moving, with a radius", file: "godotecs.ts", params: { radius: 100 } },
    { name: "GodotECS, at rest", file: "godotecs.ts", params: { rests: true } },
  ],
  check({ expected, matching, joined }, { clients }) {
    assert.ok(expected > 100);
    assert.deepEqual([matching, joined], [expected, clients]);
  },
} satisfies Suite<ScaleParams, { expected: number; matching: number; joined: number }>;
