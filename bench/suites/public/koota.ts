import { createQuery, createWorld, type Entity, trait } from "koota";
import { A, B, C, COMPONENTS, D, DATA, E, listEntities, sumValues, Z } from "./data.ts";
import type { Benchmark } from "../../harness/types.ts";

type Store = { value: number[] };

const world = createWorld();
const traits = COMPONENTS.map((component) => trait({ value: component + 1 }));
const queries = traits.map((type) => createQuery(type));
let observedCount = 0;

function createBenchmark(entry: string, run: () => void): Benchmark {
  for (const components of listEntities(entry)) world.spawn(...components.map((component) => traits[component]));
  const getValues = (component: number): number[] =>
    world.query(queries[component]).map((entity) => entity.get(traits[component])!.value);
  return { run, result: () => sumValues(getValues, observedCount) };
}

function doubleStore([{ value }]: Store[], entities: readonly Entity[]): void {
  for (let i = 0; i < entities.length; i++) value[entities[i].id()] *= 2;
}

function swapStores([{ value: first }, { value: second }]: Store[], entities: readonly Entity[]): void {
  for (let i = 0; i < entities.length; i++) {
    const id = entities[i].id();
    const previous = first[id];
    first[id] = second[id];
    second[id] = previous;
  }
}

const double = (component: number) => world.query(queries[component]).useStores(doubleStore);

export const packed5 = (): Benchmark => createBenchmark("packed5", () => [A, B, C, D, E].forEach(double));
export const fragIter = (): Benchmark => createBenchmark("fragIter", () => [DATA, Z].forEach(double));

export function simpleIter(): Benchmark {
  const pair = (first: number, second: number) => createQuery(traits[first], traits[second]);
  const pairs = [pair(A, B), pair(C, D), pair(C, E)];
  return createBenchmark("simpleIter", () => pairs.forEach((query) => world.query(query).useStores(swapStores)));
}

export const entityCycle = (): Benchmark =>
  createBenchmark("entityCycle", () => {
    for (let remaining = world.query(queries[A]).length; remaining > 0; remaining--) world.spawn(traits[B]);
    const entities = world.query(queries[B]);
    observedCount += entities.length;
    for (const entity of entities) entity.destroy();
  });

export const addRemove = (): Benchmark =>
  createBenchmark("addRemove", () => {
    for (const entity of world.query(queries[A])) entity.add(traits[B]);
    const entities = world.query(queries[B]);
    observedCount += entities.length;
    for (const entity of entities) entity.remove(traits[B]);
  });
