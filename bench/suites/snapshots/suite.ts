import { SIZES, checkPopulation } from "../saves/population.ts";
import { type CountParams, createCountCase } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

export interface SnapshotParams extends CountParams {
  /** Allocates a new snapshot instead of reusing one. */
  allocates?: boolean;
}

export default {
  title: "Snapshots",
  description: "A world of entities with a transform and a velocity, into a snapshot and back.",
  order: 19,
  cases: SIZES.map(createCountCase),
  contenders: [
    { name: "GodotECS snapshot, reused", file: "godotecs.ts", entry: "snapshot" },
    { name: "GodotECS restore", file: "godotecs.ts", entry: "restore" },
    { name: "GodotECS snapshot, new each time", file: "godotecs.ts", entry: "snapshot", params: { allocates: true } },
    { name: "GodotECS restore, of a new snapshot", file: "godotecs.ts", entry: "restore", params: { allocates: true } },
    { name: "A plain copy", file: "godotecs.ts", entry: "copy" },
  ],
  targets: [
    { subject: "GodotECS snapshot, reused", baseline: "A plain copy", maximum: 2 },
    { subject: "GodotECS restore", baseline: "A plain copy", maximum: 2 },
  ],
  check: checkPopulation,
} satisfies Suite<SnapshotParams, number[]>;
