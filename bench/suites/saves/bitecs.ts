import { addComponent, addEntity, createWorld, query, type World } from "bitecs";
import { createSnapshotDeserializer, createSnapshotSerializer } from "bitecs/serialization";
import { getPosition, getVelocity } from "./population.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

type Store = Record<"x" | "y" | "z", Float32Array>;

function createStores(count: number): Store[] {
  const createStore = () => ({
    x: new Float32Array(count + 1),
    y: new Float32Array(count + 1),
    z: new Float32Array(count + 1),
  });
  return [createStore(), createStore()];
}

function createSerializer(count: number): () => ArrayBuffer {
  const [world, components] = [createWorld(), createStores(count)];
  for (let i = 0; i < count; i++) {
    const entity = addEntity(world);
    [getPosition(i), getVelocity(i)].forEach((values, index) => {
      addComponent(world, entity, components[index]);
      for (const axis of ["x", "y", "z"] as const) components[index][axis][entity] = values[axis];
    });
  }
  return createSnapshotSerializer(world, components);
}

function deserialize(bytes: ArrayBuffer, components: Store[]): World {
  const world = createWorld();
  createSnapshotDeserializer(world, components)(bytes);
  return world;
}

function summarizeWorld(world: World, [position, velocity]: Store[]): number[] {
  const entities = [...query(world, [position, velocity])];
  return [entities.length, entities.reduce((sum, entity) => sum + position.x[entity] + velocity.z[entity], 0)];
}

export function save({ count }: CountParams): Benchmark {
  const [serialize, components] = [createSerializer(count), createStores(count)];
  let bytes: ArrayBuffer;
  return {
    run: () => void (bytes = serialize()),
    result: () => summarizeWorld(deserialize(bytes, components), components),
  };
}

export function open({ count }: CountParams): Benchmark {
  const [bytes, components] = [createSerializer(count)(), createStores(count)];
  let world: World;
  return { run: () => void (world = deserialize(bytes, components)), result: () => summarizeWorld(world, components) };
}
