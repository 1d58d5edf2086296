import { addComponent, addEntity, createWorld, query, removeComponent, removeEntity } from "bitecs";
import { A, B, C, CAPACITY, COMPONENTS, D, DATA, E, listEntities, sumValues, Z } from "./data.ts";
import type { Benchmark } from "../../harness/types.ts";

const world = createWorld();
const lanes = COMPONENTS.map(() => new Float32Array(CAPACITY));
const terms = lanes.map((lane) => [lane]);
let observedCount = 0;

function add(entity: number, component: number): void {
  addComponent(world, entity, lanes[component]);
  lanes[component][entity] = component + 1;
}

function createBenchmark(entry: string, run: () => void): Benchmark {
  for (const components of listEntities(entry)) {
    const entity = addEntity(world);
    for (const component of components) add(entity, component);
  }
  const getValues = (component: number): number[] =>
    Array.from(query(world, terms[component]), (entity) => lanes[component][entity]);
  return { run, result: () => sumValues(getValues, observedCount) };
}

function double(component: number): void {
  const [entities, lane] = [query(world, terms[component]), lanes[component]];
  for (let i = 0; i < entities.length; i++) lane[entities[i]] *= 2;
}

function swap(first: Float32Array, second: Float32Array): void {
  const entities = query(world, [first, second]);
  for (let i = 0; i < entities.length; i++) {
    const entity = entities[i];
    const previous = first[entity];
    first[entity] = second[entity];
    second[entity] = previous;
  }
}

export const packed5 = (): Benchmark => createBenchmark("packed5", () => [A, B, C, D, E].forEach(double));
export const fragIter = (): Benchmark => createBenchmark("fragIter", () => [DATA, Z].forEach(double));

export const simpleIter = (): Benchmark =>
  createBenchmark("simpleIter", () => {
    swap(lanes[A], lanes[B]);
    swap(lanes[C], lanes[D]);
    swap(lanes[C], lanes[E]);
  });

export const entityCycle = (): Benchmark =>
  createBenchmark("entityCycle", () => {
    for (let remaining = query(world, terms[A]).length; remaining > 0; remaining--) add(addEntity(world), B);
    const entities = query(world, terms[B]);
    observedCount += entities.length;
    for (let i = entities.length - 1; i >= 0; i--) removeEntity(world, entities[i]);
  });

export const addRemove = (): Benchmark =>
  createBenchmark("addRemove", () => {
    for (const entity of query(world, terms[A])) add(entity, B);
    const entities = query(world, terms[B]);
    observedCount += entities.length;
    for (let i = entities.length - 1; i >= 0; i--) removeComponent(world, entities[i], lanes[B]);
  });
