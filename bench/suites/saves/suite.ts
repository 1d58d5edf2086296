import { SIZES, checkPopulation } from "./population.ts";
import { type CountParams, formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const createCases = (name: string, entry: string) =>
  SIZES.map((count) => ({ name: `${name} ${formatCount(count)}`, entry, params: { count }, items: count }));

export default {
  title: "Saving and loading",
  description:
    "A world of entities with a position and a velocity, to bytes in memory and back. GodotECS also stores a rotation, a scale, handles and an integrity check. Where one operation of a peer takes over 100 ms, the first is its warm-up, and it runs in every third round.",
  order: 20,
  cases: [...createCases("save", "save"), ...createCases("load", "open")],
  contenders: [
    { name: "GodotECS", file: "godotecs.ts" },
    { name: "bitECS snapshot serializer", file: "bitecs.ts", slow: true },
    { name: "GDScript, var_to_bytes on dictionaries", file: "dictionaries.gd", slow: true },
  ],
  targets: [
    { subject: "GodotECS", baseline: "bitECS snapshot serializer", minSpeedup: 5 },
    { subject: "GodotECS", baseline: "GDScript, var_to_bytes on dictionaries", minSpeedup: 50 },
  ],
  check: checkPopulation,
} satisfies Suite<CountParams, number[]>;
