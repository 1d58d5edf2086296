import { createWorld, type Entity, trait } from "koota";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const world = createWorld();
const [Position, Velocity] = [trait({ x: 0, y: 0, z: 0 }), trait({ x: 0, y: 0, z: 0 })];
let checksum = 0;
const recordState = (last: Entity): number => (checksum += world.query(Velocity).length + last.get(Velocity)!.x);
const result = () => [world.query(Position).length, world.query(Velocity).length, checksum];

export function createDestroy({ count }: CountParams): Benchmark {
  const entities: Entity[] = [];
  function run() {
    for (let i = 0; i < count; i++)
      entities[i] = world.spawn(Position({ x: i, y: 1, z: 2 }), Velocity({ x: i, y: 3, z: 4 }));
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) entities[i].destroy();
  }
  return { run, result };
}

export function addRemove({ count }: CountParams): Benchmark {
  const entities = Array.from({ length: count }, () => world.spawn(Position));
  function run() {
    for (let i = 0; i < count; i++) entities[i].add(Velocity({ x: i, y: 3, z: 4 }));
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) entities[i].remove(Velocity);
  }
  return { run, result };
}
