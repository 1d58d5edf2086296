import { createQuery, createWorld, type Entity, trait } from "koota";
import { DELTA, sumPositions, VELOCITY } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

type VectorStore = Record<"x" | "y" | "z", number[]>;

export default function ({ count }: CountParams): Benchmark {
  const Position = trait({ x: 0, y: 0, z: 0 });
  const Velocity = trait(VELOCITY);
  const Other = trait();
  const world = createWorld();
  for (let i = 0; i < count; i++) world.spawn(Position, Velocity, ...(i >= count / 2 ? [Other] : []));
  const moving = createQuery(Position, Velocity);
  const move = (
    [{ x, y, z }, { x: vx, y: vy, z: vz }]: [VectorStore, VectorStore],
    entities: readonly Entity[],
  ): void => {
    for (let i = 0; i < entities.length; i++) {
      const id = entities[i].id();
      x[id] += vx[id] * DELTA;
      y[id] += vy[id] * DELTA;
      z[id] += vz[id] * DELTA;
    }
  };
  return {
    run: () => world.query(moving).useStores(move),
    result: () => sumPositions(world.query(moving).map((entity) => entity.get(Position)!)),
  };
}
