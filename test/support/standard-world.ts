import { type System, World, addBuiltins } from "godotecs";

/** A world with `systems`, and then the standard systems. */
export function createStandardWorld(...systems: System[]): World {
  const world = new World();
  for (const system of systems) world.addSystem(system);
  addBuiltins(world);
  return world;
}
