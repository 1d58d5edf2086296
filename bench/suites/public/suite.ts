import assert from "node:assert/strict";
import { PEER_NAMES, PEERS } from "../../peers.ts";
import { A, B, C, D, DATA, E, listEntities, sumValues, Z } from "./data.ts";
import type { Suite } from "../../harness/types.ts";

const ENTRIES: Record<string, string> = {
  packed_5: "packed5",
  simple_iter: "simpleIter",
  frag_iter: "fragIter",
  entity_cycle: "entityCycle",
  add_remove: "addRemove",
};
const LOOPS = ["packed_5", "simple_iter", "frag_iter"];
const CHANGES = ["entity_cycle", "add_remove"];
const DOUBLED: Record<string, number[] | undefined> = { packed_5: [A, B, C, D, E], frag_iter: [DATA, Z] };
const SWAPPED = [
  [A, B],
  [C, D],
  [C, E],
];

export default {
  title: "The five public cases",
  description:
    "The cases of the noctjs ECS benchmark, each component holding one number. piecs stores no data of its own, so it and bitECS are given typed arrays.",
  order: 2,
  unit: "µs per operation",
  cases: Object.entries(ENTRIES).map(([name, entry]) => ({ name, entry })),
  contenders: [
    { name: "GodotECS job", file: "godotecs-job.ts", cases: LOOPS },
    { name: "GodotECS forEach", file: "godotecs.ts", cases: LOOPS },
    { name: "GodotECS bulk", file: "godotecs-bulk.ts", cases: CHANGES },
    { name: "GodotECS one at a time", file: "godotecs.ts", cases: CHANGES },
    ...PEERS,
    { name: "C", file: "public.c" },
  ],
  targets: [
    { subject: ["GodotECS job", "GodotECS bulk"], baseline: PEER_NAMES, minSpeedup: 3, mean: true },
    { subject: ["GodotECS job", "GodotECS one at a time"], baseline: PEER_NAMES, minSpeedup: 3, mean: true },
    { subject: ["GodotECS job", "GodotECS bulk"], baseline: PEER_NAMES, minSpeedup: 1 },
    { subject: "GodotECS one at a time", baseline: PEER_NAMES, minSpeedup: 1 },
  ],
  check(result, { name, runs }) {
    const entities = listEntities(ENTRIES[name]).map(
      (components) => new Map(components.map((type) => [type, type + 1])),
    );
    for (const values of name === "simple_iter" && runs % 2 === 1 ? entities : []) {
      for (const [a, b] of SWAPPED) if (values.has(a) && values.has(b)) values.set(a, b + 1).set(b, a + 1);
    }
    const getValues = (component: number): number[] => entities.map((values) => values.get(component) ?? 0);
    const expected = sumValues(getValues, CHANGES.includes(name) ? 1000 * runs : 0);
    for (const component of DOUBLED[name] ?? []) {
      // 32-bit floats overflow long before doubles do.
      expected[component] *= runs >= 123 && result[component] === Infinity ? Infinity : 2 ** runs;
    }
    assert.deepEqual(result, expected);
  },
} satisfies Suite<object, number[]>;
