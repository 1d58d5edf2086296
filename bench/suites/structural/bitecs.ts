import { addComponent, addEntity, createWorld, query, removeComponent, removeEntity } from "bitecs";
import { setVector, type VectorLanes, createVectorLanes } from "./lanes.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const world = createWorld();
const [Position, Velocity] = [createVectorLanes(), createVectorLanes()];

function add(entity: number, component: VectorLanes, x: number, y: number, z: number): number {
  addComponent(world, entity, component);
  setVector(component, entity, x, y, z);
  return entity;
}

query(world, [Position]);
let checksum = 0;
const recordState = (last: number): number => (checksum += query(world, [Velocity]).length + Velocity.x[last]);
const result = () => [query(world, [Position]).length, query(world, [Velocity]).length, checksum];

export function createDestroy({ count }: CountParams): Benchmark {
  const entities: number[] = [];
  function run() {
    for (let i = 0; i < count; i++) entities[i] = add(add(addEntity(world), Position, i, 1, 2), Velocity, i, 3, 4);
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) removeEntity(world, entities[i]);
  }
  return { run, result };
}

export function addRemove({ count }: CountParams): Benchmark {
  const entities = Array.from({ length: count }, () => add(addEntity(world), Position, 0, 0, 0));
  function run() {
    for (let i = 0; i < count; i++) add(entities[i], Velocity, i, 3, 4);
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) removeComponent(world, entities[i], Velocity);
  }
  return { run, result };
}
