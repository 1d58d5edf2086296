import { World, component, field } from "godotecs";
import { COMPONENTS, listEntities, sumValues } from "./data.ts";

export const types = COMPONENTS.map((index) => component(`bench.C${index}`, { value: field.f32(index + 1) }));

export function populate(entry: string) {
  const world = new World();
  const entities = listEntities(entry).map((components) => world.create(...components.map((index) => types[index])));
  const getValues = (index: number) =>
    world
      .query(types[index])
      .entities()
      .map((entity) => world.get(entity, types[index]).value);
  return { world, entities, result: (observedCount = 0) => sumValues(getValues, observedCount) };
}
