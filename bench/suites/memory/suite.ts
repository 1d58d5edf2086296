import { PEERS } from "../../peers.ts";
import move from "../move/suite.ts";
import { type CountParams, formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const SIZES = [100_000, 1_000_000].map((count) => ({ name: formatCount(count), params: { count } }));
const CHURN = { name: "growth under churn", entry: "churn", params: { count: 200_000 } };
const cases = SIZES.map(({ name }) => name);

export default {
  title: "Memory",
  description:
    "What the entities of Move take beyond the 24 bytes of their components, after a collection: the JavaScript heap, typed arrays and the arena. Under churn, each operation replaces a tenth of 200,000 entities, and the figure is the growth since the twentieth.",
  order: 4,
  unit: "bytes per entity",
  cases: [...SIZES, CHURN],
  contenders: [
    { name: "GodotECS", file: "godotecs.ts" },
    ...PEERS.map((peer) => ({ ...peer, file: "peers.ts", entry: peer.name.toLowerCase(), cases })),
  ],
  targets: [
    { subject: "GodotECS", maximum: 32, cases },
    { subject: "GodotECS", maximum: 0, cases: [CHURN.name] },
  ],
  check: (result, params) => move.check(result, params.name === CHURN.name ? { ...params, runs: 0 } : params),
} satisfies Suite<CountParams, number[]>;
