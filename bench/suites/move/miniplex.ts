import { World } from "miniplex";
import { DELTA, sumPositions, type Vector, VELOCITY } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ count }: CountParams): Benchmark {
  const world = new World<{ position: Vector; velocity: Vector; other?: boolean }>();
  for (let i = 0; i < count; i++) {
    // Starting from -0 makes V8 store doubles at once, instead of reshaping every object on the first step.
    const entity = { position: { x: -0, y: -0, z: -0 }, velocity: { ...VELOCITY } };
    world.add(i >= count / 2 ? { ...entity, other: true } : entity);
  }
  const moving = world.with("position", "velocity");
  return {
    run() {
      const { entities } = moving;
      for (let i = 0; i < entities.length; i++) {
        const { position, velocity } = entities[i];
        position.x += velocity.x * DELTA;
        position.y += velocity.y * DELTA;
        position.z += velocity.z * DELTA;
      }
    },
    result: () => sumPositions(moving.entities.map(({ position }) => position)),
  };
}
