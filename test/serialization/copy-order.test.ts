import * as ecs from "godotecs";
import { EntityScene, Name, Parent, Random, World, field } from "godotecs";
import { describe, expect, it } from "vitest";

function createWorldWithShuffledIndices(seed) {
  const [world, random] = [new World(), new Random(seed)];
  const entities = world.createMany(400);
  while (entities.length > 0) world.destroy(entities.splice(random.nextUint() % entities.length, 1)[0]);
  return world;
}

const describeTree = (world, entity) => [
  world.get(entity, Name).value,
  ...world.children(entity).map((child) => describeTree(world, child)),
];

describe.each([3, 8, 50])("a tree of %i entities keeps the order of its children", (entityCount) => {
  function buildTree(addEntity) {
    const [random, entities] = [new Random(entityCount), [addEntity(Name({ value: "root" }))]];
    for (let index = 1; index < entityCount; index++) {
      const parent = entities[random.nextUint() % Math.ceil(index / 4)];
      entities.push(addEntity(Name({ value: `node ${index}` }), Parent({ value: parent })));
    }
    return entities[0];
  }

  it("through instantiate, instantiateMany and a command buffer", () => {
    const world = createWorldWithShuffledIndices(entityCount);
    const prefab = buildTree((...components) => world.create(...components));
    const commands = world.commandBuffer();
    const copies = [world.instantiate(prefab), ...world.instantiateMany(prefab, 3), commands.instantiate(prefab)];
    commands.playback();
    for (const copy of copies) expect(describeTree(world, copy)).toEqual(describeTree(world, prefab));
  });

  it("through spawnScene and spawnSceneMany", () => {
    const [scene, model, world] = [new EntityScene(), new World(), createWorldWithShuffledIndices(entityCount)];
    buildTree((...components) => scene.addEntity(components));
    const expected = describeTree(
      model,
      buildTree((...components) => model.create(...components)),
    );
    for (const copy of [ecs.spawnScene(world, scene), ...ecs.spawnSceneMany(world, scene, 4)]) {
      expect(describeTree(world, copy)).toEqual(expected);
    }
  });
});

describe.each([ecs.saveWorld, ecs.saveWorldJson])("a save keeps the checksum", (save) => {
  const Group = ecs.sharedComponent("order.Group", { cache: field.i32(0, { transient: true }), id: field.i32() });
  const Level = ecs.component("order.Level", { value: field.i32() }, { enableable: true });

  it.each([1, 2, 3, 4])("with transient shared fields and reserved handles (seed %i)", (seed) => {
    const [world, random] = [createWorldWithShuffledIndices(seed), new Random(seed)];
    const commands = world.commandBuffer();
    for (let value = 0; value < 110 * seed; value++) {
      const entity = world.create(Group({ cache: random.nextUint() % 3, id: random.nextUint() % 2 }), Level({ value }));
      world.setEnabled(entity, Level, random.nextUint() % 2 === 0);
      if (value % 30 === 0) commands.create(Level);
    }
    expect(ecs.loadWorld(save(world)).checksum()).toBe(world.checksum());
  });
});
