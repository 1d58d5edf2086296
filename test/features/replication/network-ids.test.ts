import { Health, NetworkId, World, loadWorld, saveWorld } from "godotecs";
import { expect, test } from "vitest";
import { Network, getReplicatedState } from "./network.ts";

const getId = (world, entity) => world.get(entity, NetworkId).id;

test.each([
  ["instantiate", (world, entity) => world.instantiate(entity)],
  ["instantiateMany", (world, entity) => world.instantiateMany(entity, 3000)],
  ["create", (world, entity) => world.create(NetworkId(world.get(entity, NetworkId)))],
  ["set", (world, entity) => world.set(world.entities()[0], NetworkId, world.get(entity, NetworkId))],
  [
    "a command buffer",
    (world, entity) => {
      const commands = world.commandBuffer();
      commands.instantiate(entity);
      commands.playback();
    },
  ],
])("an id that is copied by %s stays with the original", (_, copyEntity) => {
  for (const id of [0, 7, 2 ** 31 - 1, 2 ** 32 - 1]) {
    const network = new Network();
    const { world } = network;
    world.create(NetworkId({ id: 2 ** 31 }));
    const original = world.create(NetworkId({ id }), Health);
    const client = network.join(2);
    network.run(3);
    const assignedId = getId(world, original);
    copyEntity(world, original);
    network.run(10);
    expect(getId(world, original)).toBe(id || assignedId);
    expect(Object.keys(getReplicatedState(client.world)).length).toBe(world.count());
  }
});

test("a load keeps unique ids and replaces duplicates", () => {
  const source = new World();
  const entities = [2, 1, 1].map((id) => source.create(NetworkId({ id })));
  const network = new Network();
  network.world.createMany(3, NetworkId);
  network.run(1);
  loadWorld(saveWorld(source), network.world);
  network.run(1);
  expect(entities.map((entity) => getId(network.world, entity))).toEqual([2, 1, 4]);
  source.dispose();
});

test("the id of a destroyed entity can be reused, and is not retained", () => {
  const network = new Network();
  const { world } = network;
  network.run(50, () => (world.query(NetworkId).destroyAll(), world.createMany(100, NetworkId)));
  expect(network.server.networkIds.owners.size).toBeLessThan(1400);
  world.query(NetworkId).destroyAll();
  const entity = world.create(NetworkId({ id: 5000 }));
  network.run(1);
  expect(getId(world, entity)).toBe(5000);
});
