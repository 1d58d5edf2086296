import { buildQuery, createEntitySystem, World } from "piecs";
import { DELTA, sumPositions, VELOCITY } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ count }: CountParams): Benchmark {
  const world = new World();
  const [Position, Velocity, Other] = [0, 1, 2].map(() => world.createComponentId());
  const [x, y, z, vx, vy, vz] = [0, 0, 0, ...Object.values(VELOCITY)].map((value) =>
    new Float32Array(count).fill(value),
  );
  const prefabs = [world.prefabricate([Position, Velocity]), world.prefabricate([Position, Velocity, Other])];
  const moving = buildQuery((q) => q.every(Position, Velocity));
  const move = (entities: ArrayLike<number>): void => {
    for (let i = 0, length = entities.length; i < length; i++) {
      const entity = entities[i];
      x[entity] += vx[entity] * DELTA;
      y[entity] += vy[entity] * DELTA;
      z[entity] += vz[entity] * DELTA;
    }
  };
  world.registerSystem(createEntitySystem(move, moving)).initialize();
  for (let i = 0; i < count; i++) world.createEntity(prefabs[i >= count / 2 ? 1 : 0]);
  return {
    run: () => world.update(),
    result: () => sumPositions(Array.from(x, (_, entity) => ({ x: x[entity], y: y[entity], z: z[entity] }))),
  };
}
