import { addComponent, addEntity, createWorld, query } from "bitecs";
import { DELTA, sumPositions, VELOCITY } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ count }: CountParams): Benchmark {
  const createLane = (value: number): Float32Array => new Float32Array(count + 1).fill(value);
  const Position = { x: createLane(0), y: createLane(0), z: createLane(0) };
  const Velocity = { x: createLane(VELOCITY.x), y: createLane(VELOCITY.y), z: createLane(VELOCITY.z) };
  const Other = {};
  const world = createWorld();
  for (let i = 0; i < count; i++) {
    const entity = addEntity(world);
    addComponent(world, entity, Position);
    addComponent(world, entity, Velocity);
    if (i >= count / 2) addComponent(world, entity, Other);
  }
  const terms = [Position, Velocity];
  const { x, y, z } = Position;
  const { x: vx, y: vy, z: vz } = Velocity;
  return {
    run() {
      const entities = query(world, terms);
      for (let i = 0; i < entities.length; i++) {
        const entity = entities[i];
        x[entity] += vx[entity] * DELTA;
        y[entity] += vy[entity] * DELTA;
        z[entity] += vz[entity] * DELTA;
      }
    },
    result: () =>
      sumPositions(Array.from(query(world, terms), (entity) => ({ x: x[entity], y: y[entity], z: z[entity] }))),
  };
}
