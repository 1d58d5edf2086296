import assert from "node:assert/strict";
import type { Suite } from "../../harness/types.ts";

const COUNT = 1000;
const SUBJECT = "GodotECS, through Ecs";
const PLAIN = "A GDScript function";
const calls = [
  "get_entity_count",
  "query_count",
  "is_alive",
  "get_entity_pos",
  "has_component",
  "get_field",
  "set_field",
  "get_component",
  "set_component",
];

export default {
  title: "One call from GDScript",
  description:
    "A facade call, beside a typed GDScript function that does the same look-up in arrays and dictionaries. " +
    "Both times include the loop that makes the calls.",
  order: 20,
  unit: "ns per call",
  cases: calls.map((name) => ({ name, entry: `run_${name}`, params: { count: COUNT }, items: COUNT })),
  contenders: [
    { name: SUBJECT, file: "calls.gd", params: { plain: false } },
    { name: PLAIN, file: "calls.gd", params: { plain: true } },
  ],
  targets: [{ subject: SUBJECT, baseline: [PLAIN], maximum: 5 }],
  check(result, { name, count }) {
    const indices = (count * (count - 1)) / 2;
    const sum =
      {
        get_entity_count: count ** 2,
        query_count: count ** 2,
        is_alive: count,
        has_component: count,
        set_field: 0,
        set_component: 0,
      }[name] ?? indices;
    assert.deepEqual(result, { found: sum, health: name.startsWith("set_") ? count * 7 : indices });
  },
} satisfies Suite<{ count: number; plain: boolean }, unknown>;
