import { World, component, configureThreads, field, job, write } from "godotecs";
import type { ThreadParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const Buoy = component("bench.Buoy", { x: field.f32(), height: field.f32(), steps: field.i32() });

const sumWaves = job((buoy) => {
  let height = 0;
  for (let wave = 1; wave <= 16; wave++) height += Math.sin(buoy.x * wave) / wave;
  buoy.height = height;
  buoy.steps++;
});

export default function ({ count, threads }: ThreadParams): Benchmark {
  configureThreads({ count: threads });
  const world = new World();
  for (let i = 0; i < count; i++) world.create(Buoy({ x: i / count }));
  const query = world.query(write(Buoy));
  return {
    run: () => query.schedule(sumWaves).complete(),
    result() {
      const sums = [0, 0];
      query.forEach((buoy) => {
        sums[0] += buoy.height;
        sums[1] += buoy.steps;
      });
      return sums;
    },
  };
}
