import { World } from "miniplex";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";
import type { Vector } from "../move/data.ts";

interface Body {
  position: Vector;
  velocity?: Vector;
}

const world = new World<Body>();
const [positioned, moving] = [world.with("position"), world.with("velocity")];
let checksum = 0;
const recordState = (last: Body): number => (checksum += moving.entities.length + last.velocity!.x);
const result = () => [positioned.entities.length, moving.entities.length, checksum];

export function createDestroy({ count }: CountParams): Benchmark {
  const entities: Body[] = [];
  function run() {
    for (let i = 0; i < count; i++)
      entities[i] = world.add({ position: { x: i, y: 1, z: 2 }, velocity: { x: i, y: 3, z: 4 } });
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.remove(entities[i]);
  }
  return { run, result };
}

export function addRemove({ count }: CountParams): Benchmark {
  const entities = Array.from({ length: count }, () => world.add({ position: { x: 0, y: 0, z: 0 } }));
  function run() {
    for (let i = 0; i < count; i++) world.addComponent(entities[i], "velocity", { x: i, y: 3, z: 4 });
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.removeComponent(entities[i], "velocity");
  }
  return { run, result };
}
