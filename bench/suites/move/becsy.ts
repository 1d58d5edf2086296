import { createBecsyComponent, createBecsyBenchmark } from "../../becsy.ts";
import { DELTA, sumPositions, type Vector, VELOCITY } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export default function ({ count }: CountParams): Promise<Benchmark> {
  const [Position, Velocity, Other] = [
    createBecsyComponent("x", "y", "z"),
    createBecsyComponent("x", "y", "z"),
    createBecsyComponent(),
  ];
  return createBecsyBenchmark({
    components: [Position, Velocity, Other],
    maxEntities: count + 16,
    queries: { moving: [Position, Velocity] },
    populate(system) {
      for (let i = 0; i < count; i++)
        system.createEntity(Position, Velocity, VELOCITY, ...(i >= count / 2 ? [Other] : []));
    },
    execute({ moving }) {
      for (const entity of moving.current) {
        const position = entity.write(Position);
        const velocity = entity.read(Velocity);
        position.x += velocity.x * DELTA;
        position.y += velocity.y * DELTA;
        position.z += velocity.z * DELTA;
      }
    },
    result: ({ moving }) => sumPositions(moving.current.map((entity) => copyVector(entity.read(Position)))),
  });
}

const copyVector = ({ x, y, z }: Vector): Vector => ({ x, y, z });
