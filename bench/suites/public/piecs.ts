import { createEntitySystem, World } from "piecs";
import { A, B, C, CAPACITY, COMPONENTS, D, DATA, E, listEntities, sumValues, Z } from "./data.ts";
import type { Benchmark } from "../../harness/types.ts";

const world = new World();
const ids = COMPONENTS.map(() => world.createComponentId());
const lanes = COMPONENTS.map((component) => new Float32Array(CAPACITY).fill(component + 1));
const onlyB = world.prefabricate([ids[B]]);
let observedCount = 0;

const createSystem = (components: number[], execute: (entities: ArrayLike<number>) => void) =>
  createEntitySystem(execute, (q) => q.every(...components.map((type) => ids[type])));

function createBenchmark(entry: string, systems: ReturnType<typeof createSystem>[]): Benchmark {
  for (const system of systems) world.registerSystem(system);
  world.initialize();
  for (const components of listEntities(entry))
    world.createEntity(world.prefabricate(components.map((type) => ids[type])));
  const has = (entity: number, component: number): boolean =>
    world.hasEntity(entity) && world.hasComponent(entity, ids[component]);
  const getValues = (component: number): Float32Array => lanes[component].filter((_, entity) => has(entity, component));
  return { run: () => world.update(), result: () => sumValues(getValues, observedCount) };
}

function double(component: number) {
  const lane = lanes[component];
  return createSystem([component], (entities) => {
    for (let i = 0, length = entities.length; i < length; i++) lane[entities[i]] *= 2;
  });
}

function swap(a: number, b: number) {
  const [first, second] = [lanes[a], lanes[b]];
  return createSystem([a, b], (entities) => {
    for (let i = 0, length = entities.length; i < length; i++) {
      const entity = entities[i];
      const previous = first[entity];
      first[entity] = second[entity];
      second[entity] = previous;
    }
  });
}

export const packed5 = (): Benchmark => createBenchmark("packed5", [A, B, C, D, E].map(double));
export const simpleIter = (): Benchmark => createBenchmark("simpleIter", [swap(A, B), swap(C, D), swap(C, E)]);
export const fragIter = (): Benchmark => createBenchmark("fragIter", [DATA, Z].map(double));

export const entityCycle = (): Benchmark =>
  createBenchmark("entityCycle", [
    createSystem([A], (entities) => {
      for (let remaining = entities.length; remaining > 0; remaining--) lanes[B][world.createEntity(onlyB)] = B + 1;
    }),
    createSystem([B], (entities) => {
      observedCount += entities.length;
      for (let i = entities.length - 1; i >= 0; i--) world.deleteEntity(entities[i]);
    }),
  ]);

export const addRemove = (): Benchmark =>
  createBenchmark("addRemove", [
    createSystem([A], (entities) => {
      for (let i = entities.length - 1; i >= 0; i--) {
        lanes[B][entities[i]] = B + 1;
        world.addComponent(entities[i], ids[B]);
      }
    }),
    createSystem([B], (entities) => {
      observedCount += entities.length;
      for (let i = entities.length - 1; i >= 0; i--) world.removeComponent(entities[i], ids[B]);
    }),
  ]);
