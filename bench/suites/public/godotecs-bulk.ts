import { A, B } from "./data.ts";
import { populate, types } from "./world.ts";
import type { Benchmark } from "../../harness/types.ts";

export function entityCycle(): Benchmark {
  const { world, result } = populate("entityCycle");
  const [withA, withB] = [world.query(types[A]), world.query(types[B])];
  let observedCount = 0;
  function run() {
    world.createMany(withA.count(), types[B]);
    observedCount += withB.count();
    withB.destroyAll();
  }
  return { run, result: () => result(observedCount) };
}

export function addRemove(): Benchmark {
  const { world, result } = populate("addRemove");
  const [withA, withB] = [world.query(types[A]), world.query(types[B])];
  let observedCount = 0;
  function run() {
    withA.addAll(types[B]);
    observedCount += withB.count();
    withB.removeAll(types[B]);
  }
  return { run, result: () => result(observedCount) };
}
