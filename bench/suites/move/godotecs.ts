import { World, component, field, view, write } from "godotecs";
import { DELTA, VELOCITY, sumPositions } from "./data.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export const Position = component("bench.Position", { x: field.f32(), y: field.f32(), z: field.f32() });
export const Velocity = component("bench.Velocity", { x: field.f32(), y: field.f32(), z: field.f32() });
const Other = component("bench.Other");

export function populate({ count }: CountParams) {
  const world = new World();
  world.createMany(count / 2, Position, Velocity(VELOCITY));
  world.createMany(count / 2, Position, Velocity(VELOCITY), Other);
  const result = () => sumPositions(world.entities().map((entity) => world.get(entity, Position)));
  return { world, query: world.query(write(Position), Velocity), result };
}

export function forEach(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  const move = (dt: number) =>
    query.forEach((position, velocity) => {
      position.x += velocity.x * dt;
      position.y += velocity.y * dt;
      position.z += velocity.z * dt;
    });
  return { run: () => move(DELTA), result };
}

export function rows(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  const move = (dt: number) => {
    for (const [position, velocity] of query.rows()) {
      position.x += velocity.x * dt;
      position.y += velocity.y * dt;
      position.z += velocity.z * dt;
    }
  };
  return { run: () => move(DELTA), result };
}

export function views(params: CountParams): Benchmark {
  const { world, result } = populate(params);
  const query = world.query(view({ position: write(Position), velocity: Velocity }));
  const move = (dt: number) =>
    query.forEach((body) => {
      body.position.x += body.velocity.x * dt;
      body.position.y += body.velocity.y * dt;
      body.position.z += body.velocity.z * dt;
    });
  return { run: () => move(DELTA), result };
}

export function chunks(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  const move = (dt: number) => {
    for (const chunk of query.chunks()) {
      const { x, y, z } = chunk.write(Position);
      const { x: vx, y: vy, z: vz } = chunk.read(Velocity);
      for (let i = 0, count = chunk.count; i < count; i++) {
        x[i] += vx[i] * dt;
        y[i] += vy[i] * dt;
        z[i] += vz[i] * dt;
      }
    }
  };
  return { run: () => move(DELTA), result };
}
