import type { Entity, System } from "@lastolivegames/becsy/lib/perf.js";
import { type BecsyComponent, type BecsySystem, createBecsyComponent, createBecsyBenchmark } from "../../becsy.ts";
import { A, B, C, CAPACITY, COMPONENTS, D, DATA, E, listEntities, sumValues, Z } from "./data.ts";
import type { Benchmark } from "../../harness/types.ts";

const types = COMPONENTS.map(() => createBecsyComponent("value"));
const [a, b, c, d, e, z, data] = [A, B, C, D, E, Z, DATA].map((component) => types[component]);
let observedCount = 0;

function createBenchmark<Name extends string>(
  entry: string,
  queries: Record<Name, BecsyComponent[]>,
  execute: (system: BecsySystem<Name>) => void,
  frames?: number,
): Promise<Benchmark> {
  const populate = (system: System): void => {
    for (const components of listEntities(entry)) {
      system.createEntity(...components.flatMap((type) => [types[type], { value: type + 1 }]));
    }
  };
  const result = (system: BecsySystem<Name>): number[] => {
    const all = new Set((Object.keys(queries) as Name[]).flatMap((name) => system[name].current));
    const getValues = (type: number): number[] =>
      [...all].map((entity) => (entity.has(types[type]) ? entity.read(types[type]).value : 0));
    return sumValues(getValues, observedCount);
  };
  return createBecsyBenchmark({ components: types, maxEntities: CAPACITY, queries, populate, execute, result, frames });
}

// Each loop is written out, so that it sees one class of component.
export const packed5 = (): Promise<Benchmark> =>
  createBenchmark("packed5", { a: [a], b: [b], c: [c], d: [d], e: [e] }, (system) => {
    for (const entity of system.a.current) entity.write(a).value *= 2;
    for (const entity of system.b.current) entity.write(b).value *= 2;
    for (const entity of system.c.current) entity.write(c).value *= 2;
    for (const entity of system.d.current) entity.write(d).value *= 2;
    for (const entity of system.e.current) entity.write(e).value *= 2;
  });

export const simpleIter = (): Promise<Benchmark> =>
  createBenchmark("simpleIter", { ab: [a, b], cd: [c, d], ce: [c, e] }, (system) => {
    for (const entity of system.ab.current) {
      const first = entity.write(a);
      const second = entity.write(b);
      const previous = first.value;
      first.value = second.value;
      second.value = previous;
    }
    for (const entity of system.cd.current) {
      const first = entity.write(c);
      const second = entity.write(d);
      const previous = first.value;
      first.value = second.value;
      second.value = previous;
    }
    for (const entity of system.ce.current) {
      const first = entity.write(c);
      const second = entity.write(e);
      const previous = first.value;
      first.value = second.value;
      second.value = previous;
    }
  });

export const fragIter = (): Promise<Benchmark> =>
  createBenchmark("fragIter", { data: [data], z: [z] }, (system) => {
    for (const entity of system.data.current) entity.write(data).value *= 2;
    for (const entity of system.z.current) entity.write(z).value *= 2;
  });

/** Queries see a change only in the next frame, so each half of these operations takes one. */
function createTwoFrameBenchmark(
  entry: string,
  onA: (entity: Entity, system: System) => unknown,
  onB: (entity: Entity) => unknown,
): Promise<Benchmark> {
  const execute = (system: BecsySystem<"a" | "b">): void => {
    observedCount += system.b.current.length;
    if (system.b.current.length > 0) for (const entity of system.b.current) onB(entity);
    else for (const entity of system.a.current) onA(entity, system);
  };
  return createBenchmark(entry, { a: [a], b: [b] }, execute, 2);
}

export const entityCycle = (): Promise<Benchmark> =>
  createTwoFrameBenchmark(
    "entityCycle",
    (_, system) => system.createEntity(b, { value: B + 1 }),
    (entity) => entity.delete(),
  );

export const addRemove = (): Promise<Benchmark> =>
  createTwoFrameBenchmark(
    "addRemove",
    (entity) => entity.add(b, { value: B + 1 }),
    (entity) => entity.remove(b),
  );
