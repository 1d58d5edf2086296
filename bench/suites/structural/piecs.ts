import { World } from "piecs";
import { setVector, createVectorLanes } from "./lanes.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const world = new World();
const [Position, Velocity] = [world.createComponentId(), world.createComponentId()];
const [positions, velocities] = [createVectorLanes(), createVectorLanes()];
const [positioned, moving] = [world.prefabricate([Position]), world.prefabricate([Position, Velocity])];
world.initialize();
let checksum = 0;
const recordState = (last: number): number => (checksum += moving.entities.length + velocities.x[last]);
const result = () => [positioned.entities.length, moving.entities.length, checksum];

export function createDestroy({ count }: CountParams): Benchmark {
  const entities: number[] = [];
  function run() {
    for (let i = 0; i < count; i++) {
      const entity = (entities[i] = world.createEntity(moving));
      setVector(positions, entity, i, 1, 2);
      setVector(velocities, entity, i, 3, 4);
    }
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.deleteEntity(entities[i]);
  }
  return { run, result };
}

export function addRemove({ count }: CountParams): Benchmark {
  const entities = Array.from({ length: count }, () => world.createEntity(positioned));
  function run() {
    for (let i = 0; i < count; i++) {
      world.addComponent(entities[i], Velocity);
      setVector(velocities, entities[i], i, 3, 4);
    }
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.removeComponent(entities[i], Velocity);
  }
  return { run, result };
}
