import type { Entity, System } from "@lastolivegames/becsy/lib/perf.js";
import { type BecsySystem, createBecsyComponent, createBecsyBenchmark } from "../../becsy.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const [Position, Velocity] = [createBecsyComponent("x", "y", "z"), createBecsyComponent("x", "y", "z")];

interface Operation {
  populate?(system: System): void;
  /** The first half, which returns the last entity. */
  apply(system: BecsySystem<"positioned" | "moving">): Entity;
  revert(entity: Entity): void;
}

/** Queries see a change only in the next frame, so each half takes one. */
function createBenchmark(count: number, { populate = () => {}, apply, revert }: Operation): Promise<Benchmark> {
  let checksum = 0;
  return createBecsyBenchmark({
    components: [Position, Velocity],
    maxEntities: count * 4,
    queries: { positioned: [Position], moving: [Velocity] },
    frames: 2,
    populate,
    execute(system) {
      const moving = system.moving.current;
      checksum += moving.length === 0 ? apply(system).read(Velocity).x : moving.length;
      for (const entity of moving) revert(entity);
    },
    result: ({ positioned, moving }) => [positioned.current.length, moving.current.length, checksum],
  });
}

export const createDestroy = ({ count }: CountParams): Promise<Benchmark> =>
  createBenchmark(count, {
    apply(system) {
      let last!: Entity;
      for (let i = 0; i < count; i++)
        last = system.createEntity(Position, { x: i, y: 1, z: 2 }, Velocity, { x: i, y: 3, z: 4 });
      return last;
    },
    revert: (entity) => entity.delete(),
  });

export const addRemove = ({ count }: CountParams): Promise<Benchmark> =>
  createBenchmark(count, {
    populate(system) {
      for (let i = 0; i < count; i++) system.createEntity(Position);
    },
    apply({ positioned: { current } }) {
      for (let i = 0; i < count; i++) current[i].add(Velocity, { x: i, y: 3, z: 4 });
      return current[count - 1];
    },
    revert: (entity) => entity.remove(Velocity),
  });
