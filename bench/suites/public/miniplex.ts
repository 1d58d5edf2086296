import { World } from "miniplex";
import { B, listEntities, sumValues } from "./data.ts";
import type { Benchmark } from "../../harness/types.ts";

const NAMES = [..."abcdefghijklmnopqrstuvwxyz", "data"];
const world = new World<Record<string, number>>();
let observedCount = 0;

function createBenchmark(entry: string, run: () => void): Benchmark {
  for (const components of listEntities(entry))
    world.add(Object.fromEntries(components.map((type) => [NAMES[type], type + 1])));
  const getValues = (component: number): number[] => world.entities.map((entity) => entity[NAMES[component]] ?? 0);
  return { run, result: () => sumValues(getValues, observedCount) };
}

// Each loop is written out, so that it reads one fixed property.
export function packed5(): Benchmark {
  const [a, b, c, d, e] = [..."abcde"].map((name) => world.with(name));
  return createBenchmark("packed5", () => {
    for (const entity of a.entities) entity.a *= 2;
    for (const entity of b.entities) entity.b *= 2;
    for (const entity of c.entities) entity.c *= 2;
    for (const entity of d.entities) entity.d *= 2;
    for (const entity of e.entities) entity.e *= 2;
  });
}

export function simpleIter(): Benchmark {
  const [ab, cd, ce] = ["ab", "cd", "ce"].map((names) => world.with(...names));
  return createBenchmark("simpleIter", () => {
    for (const entity of ab.entities) {
      const previous = entity.a;
      entity.a = entity.b;
      entity.b = previous;
    }
    for (const entity of cd.entities) {
      const previous = entity.c;
      entity.c = entity.d;
      entity.d = previous;
    }
    for (const entity of ce.entities) {
      const previous = entity.c;
      entity.c = entity.e;
      entity.e = previous;
    }
  });
}

export function fragIter(): Benchmark {
  const [data, z] = [world.with("data"), world.with("z")];
  return createBenchmark("fragIter", () => {
    for (const entity of data.entities) entity.data *= 2;
    for (const entity of z.entities) entity.z *= 2;
  });
}

export function entityCycle(): Benchmark {
  const [a, b] = [world.with("a"), world.with("b")];
  return createBenchmark("entityCycle", () => {
    for (let remaining = a.entities.length; remaining > 0; remaining--) world.add({ b: B + 1 });
    observedCount += b.entities.length;
    for (const entity of b) world.remove(entity);
  });
}

export function addRemove(): Benchmark {
  const [a, b] = [world.with("a"), world.with("b")];
  return createBenchmark("addRemove", () => {
    for (const entity of a) world.addComponent(entity, "b", B + 1);
    observedCount += b.entities.length;
    for (const entity of b) world.removeComponent(entity, "b");
  });
}
