import { LocalTransform, job, rowIndex, type World, write } from "godotecs";
import { activeWorld } from "godotecs/godot";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const setPositionFromRow = job((t) => {
  t.pos.x = rowIndex();
});

function createBenchmark(count: number, spawn: (world: World) => void): Benchmark {
  const world = activeWorld();
  const query = world.query(write(LocalTransform));
  let nanoseconds = 0;
  return {
    run() {
      query.destroyAll();
      const start = performance.now();
      spawn(world);
      nanoseconds = (performance.now() - start) * 1e6;
    },
    metric: () => nanoseconds / count,
    result() {
      let sum = 0;
      query.forEach((t) => (sum += t.pos.x));
      return [query.count(), sum];
    },
  };
}

export const bulk = ({ count }: CountParams): Benchmark =>
  createBenchmark(count, (world) => {
    world.createMany(count, LocalTransform);
    world.query(write(LocalTransform)).run(setPositionFromRow);
  });

export const each = ({ count }: CountParams): Benchmark =>
  createBenchmark(count, (world) => {
    for (let x = 0; x < count; x++) world.create(LocalTransform({ pos: { x, y: 0, z: 0 } }));
  });
