import { LocalTransform, Velocity, World, loadWorld, saveWorld } from "godotecs";
import { getPosition, getVelocity } from "./population.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export function createPopulatedWorld(count: number): World {
  const world = new World();
  for (let i = 0; i < count; i++)
    world.create(LocalTransform({ pos: getPosition(i) }), Velocity({ value: getVelocity(i) }));
  return world;
}

export function summarizeWorld(world: World): number[] {
  let sum = 0;
  world.query(LocalTransform, Velocity).forEach((t, velocity) => void (sum += t.pos.x + velocity.value.z));
  return [world.count(), sum];
}

export function save({ count }: CountParams): Benchmark {
  const world = createPopulatedWorld(count);
  let bytes: Uint8Array;
  return { run: () => void (bytes = saveWorld(world)), result: () => summarizeWorld(loadWorld(bytes)) };
}

export function open({ count }: CountParams): Benchmark {
  const [bytes, world] = [saveWorld(createPopulatedWorld(count)), new World()];
  return { run: () => void loadWorld(bytes, world), result: () => summarizeWorld(world) };
}
