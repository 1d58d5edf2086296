import { addComponent, addEntity, createWorld, query } from "bitecs";
import { type KernelParams, sampleResult } from "./data.ts";
import { LOOPS, createStores } from "./loops.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ kernel, count }: KernelParams): Benchmark {
  const { stores, enabled, read, write } = createStores(kernel, count);
  // bitECS has no enable bits. `masked` tests a flag; `tagged` moves a tag, and never visits the entities without it.
  const Enabled = {};
  const terms = [...Object.values(stores), Enabled];
  const world = createWorld();
  for (let index = 0; index < count; index++) {
    const entity = addEntity(world);
    for (const term of terms)
      if (term !== Enabled || kernel !== "tagged" || enabled[index + 1]) addComponent(world, entity, term);
  }
  const loop = LOOPS[kernel](stores, enabled);
  const run = () => loop(query(world, terms));
  return { run, result: () => sampleResult(kernel, count, { run, read, write }) };
}
