import { World, component, field, type Entity } from "godotecs";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const Position = component("bench.Position", { x: field.f32(), y: field.f32(), z: field.f32() });
const Velocity = component("bench.Velocity", { x: field.f32(), y: field.f32(), z: field.f32() });

const world = new World();
const [positioned, moving] = [world.query(Position), world.query(Velocity)];
let checksum = 0;
const recordState = (last: Entity) => (checksum += moving.count() + world.get(last, Velocity).x);
const result = () => [positioned.count(), moving.count(), checksum];

export function createDestroy({ count, bulk }: CountParams & { bulk?: boolean }): Benchmark {
  const entities = new Float64Array(count);
  function runPerEntity() {
    for (let i = 0; i < count; i++)
      entities[i] = world.create(Position({ x: i, y: 1, z: 2 }), Velocity({ x: i, y: 3, z: 4 }));
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.destroy(entities[i]);
  }
  function runInBulk() {
    recordState(
      world.createMany(count, Position({ x: 0, y: 1, z: 2 }), Velocity({ x: count - 1, y: 3, z: 4 }))[count - 1],
    );
    moving.destroyAll();
  }
  return { run: bulk ? runInBulk : runPerEntity, result };
}

export function addRemove({ count, bulk }: CountParams & { bulk?: boolean }): Benchmark {
  const entities = world.createMany(count, Position);
  function runPerEntity() {
    for (let i = 0; i < count; i++) world.add(entities[i], Velocity, { x: i, y: 3, z: 4 });
    recordState(entities[count - 1]);
    for (let i = 0; i < count; i++) world.remove(entities[i], Velocity);
  }
  function runInBulk() {
    positioned.addAll(Velocity, { x: count - 1, y: 3, z: 4 });
    recordState(entities[count - 1]);
    moving.removeAll(Velocity);
  }
  return { run: bulk ? runInBulk : runPerEntity, result };
}
