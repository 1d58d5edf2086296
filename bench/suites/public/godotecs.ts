import { write } from "godotecs";
import { A, B, C, D, DATA, E, Z } from "./data.ts";
import { populate, types } from "./world.ts";
import type { Benchmark } from "../../harness/types.ts";

export function packed5(): Benchmark {
  const { world, result } = populate("packed5");
  const [a, b, c, d, e] = [A, B, C, D, E].map((index) => world.query(write(types[index])));
  function run() {
    a.forEach((number) => {
      number.value *= 2;
    });
    b.forEach((number) => {
      number.value *= 2;
    });
    c.forEach((number) => {
      number.value *= 2;
    });
    d.forEach((number) => {
      number.value *= 2;
    });
    e.forEach((number) => {
      number.value *= 2;
    });
  }
  return { run, result };
}

export function simpleIter(): Benchmark {
  const { world, result } = populate("simpleIter");
  const pair = (first: number, second: number) => world.query(write(types[first]), write(types[second]));
  const [ab, cd, ce] = [pair(A, B), pair(C, D), pair(C, E)];
  function run() {
    ab.forEach((a, b) => {
      const previous = a.value;
      a.value = b.value;
      b.value = previous;
    });
    cd.forEach((c, d) => {
      const previous = c.value;
      c.value = d.value;
      d.value = previous;
    });
    ce.forEach((c, e) => {
      const previous = c.value;
      c.value = e.value;
      e.value = previous;
    });
  }
  return { run, result };
}

export function fragIter(): Benchmark {
  const { world, result } = populate("fragIter");
  const [data, z] = [DATA, Z].map((index) => world.query(write(types[index])));
  function run() {
    data.forEach((number) => {
      number.value *= 2;
    });
    z.forEach((number) => {
      number.value *= 2;
    });
  }
  return { run, result };
}

export function entityCycle(): Benchmark {
  const { world, result } = populate("entityCycle");
  const added = types[B];
  const [withA, withB] = [world.query(types[A]), world.query(added)];
  let observedCount = 0;
  function run() {
    for (let remaining = withA.count(); remaining > 0; remaining--) world.create(added);
    const entities = withB.entities();
    observedCount += entities.length;
    for (let i = entities.length - 1; i >= 0; i--) world.destroy(entities[i]);
  }
  return { run, result: () => result(observedCount) };
}

export function addRemove(): Benchmark {
  const { world, result } = populate("addRemove");
  const added = types[B];
  const [withA, withB] = [world.query(types[A]), world.query(added)];
  let observedCount = 0;
  function run() {
    const before = withA.entities();
    for (let i = before.length - 1; i >= 0; i--) world.add(before[i], added);
    const after = withB.entities();
    observedCount += after.length;
    for (let i = after.length - 1; i >= 0; i--) world.remove(after[i], added);
  }
  return { run, result: () => result(observedCount) };
}
