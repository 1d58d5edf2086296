import { World, component, field, loadWorld, saveWorld } from "godotecs";
import { expect, test } from "vitest";
import { createFacade, variants } from "./facade.ts";

const Probe = component("JobEntityProbe", { isTargetAlive: field.bool() });

function createTaggedWorld() {
  const world = new World();
  world.state.handleTags.isEnabled = true;
  return world;
}

test.each([
  ["args", "(probe, target) => { probe.isTargetAlive = isAlive(target); }", (handle) => [handle]],
  ["constants", "(probe) => { probe.isTargetAlive = isAlive(TARGET); }", (TARGET) => ({ TARGET })],
])("an entity in %s is dead after a load of another world's save", (option, source, createOption) => {
  const [world, other] = [createTaggedWorld(), createTaggedWorld()];
  const entity = world.create(Probe);
  expect(other.create(Probe)).toBe(entity);
  const handle = variants.forWorld(world).toEntity(entity);
  createFacade(world).ecs.addJob("probe", ["JobEntityProbe"], source, { [option]: createOption(handle) });

  const results = [saveWorld(world), saveWorld(other), saveWorld(world)].map((save) => {
    loadWorld(save, world);
    world.update(1 / 60);
    return world.get(entity, Probe).isTargetAlive;
  });
  expect(results).toEqual([true, false, true]);
  for (const each of [world, other]) each.dispose();
});
