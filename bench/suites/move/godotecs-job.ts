import { job } from "godotecs";
import { DELTA } from "./data.ts";
import { populate } from "./godotecs.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const move = job((position, velocity, dt) => {
  position.x += velocity.x * dt;
  position.y += velocity.y * dt;
  position.z += velocity.z * dt;
});

export function run(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  return { run: () => query.run(move, DELTA), result };
}

export function schedule(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  return { run: () => query.schedule(move, DELTA).complete(), result };
}
