import { arenaUsage } from "godotecs";
import { forEach, populate, Position, Velocity } from "../move/godotecs.ts";
import { measureHeapBytes, withMemoryMetric } from "./heap.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

// Node does not count WebAssembly's memory among its array buffers.
const measureBytes = () => measureHeapBytes() + arenaUsage().carvedBytes;

export default withMemoryMetric(forEach, measureBytes);

export function churn({ count }: CountParams): Benchmark {
  const { world, result } = populate({ count });
  const entities = Float64Array.from(world.entities());
  let slot = 0;
  function run() {
    for (let remaining = count / 10; remaining > 0; remaining--) {
      // A prime stride visits every slot, far from the last one.
      slot = (slot + 7919) % count;
      world.destroy(entities[slot]);
      entities[slot] = world.create(Position);
      world.add(entities[slot], Velocity);
    }
  }
  for (let i = 0; i < 20; i++) run();
  result();
  const before = measureBytes();
  return { run, result, metric: () => Math.max(0, Math.round((measureBytes() - before) / count)) };
}
