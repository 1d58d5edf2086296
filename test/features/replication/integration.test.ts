// Replication combined with restores, the hierarchy, the built-in systems and tick rate changes.
import {
  FixedConfig,
  LocalTransform,
  NetworkId,
  NetworkOwner,
  Parent,
  PrevTransform,
  Replica,
  Velocity,
  addBuiltins,
  loadWorld,
  saveWorld,
} from "godotecs";
import { expect, test } from "vitest";
import { createTestWorld } from "../../support/world.ts";
import { Network, findReplica, getReplicatedState, getX } from "./network.ts";

const createTransform = (x) => LocalTransform({ pos: { x } });

function createMovingReplica() {
  const network = new Network();
  addBuiltins(network.world);
  const movingEntity = network.world.create(NetworkId, LocalTransform, Velocity({ value: { x: 60 } }));
  const client = network.join(2);
  network.run(120);
  return { network, client, replica: findReplica(client, network.world, movingEntity) };
}

test("replicas in a loaded save are replaced by the server's", () => {
  const { network, client } = createMovingReplica();
  const lateClient = network.join(3, {}, loadWorld(saveWorld(client.world)));
  network.run(10);
  expect(lateClient.world.query(Replica).count()).toBe(1);
});

test("after a restore, interpolation does not modify the entity that now has a replica's handle", () => {
  const { client, replica } = createMovingReplica();
  const other = createTestWorld();
  expect(other.create(createTransform(-5))).toBe(replica);
  client.world.restore(other.snapshot());
  client.world.update(1 / 600);
  expect(getX(client.world, replica)).toBe(-5);
});

test("a replica with a PrevTransform is rendered at a constant speed", () => {
  const { network, client, replica } = createMovingReplica();
  const { world } = client;
  addBuiltins(world);
  world.add(replica, PrevTransform);
  network.run(5);
  const renderedXs = [];
  for (let frame = 0; frame < 24; frame++) {
    if (frame % 4 === 3) network.run(1, undefined, 1 / 240);
    else world.update(1 / 240);
    const before = world.get(replica, PrevTransform).pos.x;
    renderedXs.push(before + (getX(world, replica) - before) * world.alpha);
  }
  for (let frame = 1; frame < renderedXs.length; frame++)
    expect(renderedXs[frame] - renderedXs[frame - 1]).toBeCloseTo(0.25, 1);
});

test("a reparented replica is never interpolated between two coordinate spaces", () => {
  const network = new Network();
  const [hand, sword] = [
    network.world.create(NetworkId, createTransform(100)),
    network.world.create(NetworkId, createTransform(101)),
  ];
  const client = network.join(2);
  network.run(20);
  const replica = findReplica(client, network.world, sword);
  network.world.set(sword, Parent, { value: hand });
  network.world.set(sword, createTransform(1));
  const worldXs = new Set();
  network.run(10, () => worldXs.add(getX(client.world, replica) + (client.world.has(replica, Parent) ? 100 : 0)));
  expect([[...worldXs], client.world.has(replica, Parent)]).toEqual([[101], true]);
});

test("a parent without a position does not make its children visible to every client", () => {
  const network = new Network({ interestRadius: 10 });
  const createChild = (parent, ...others) => network.world.create(NetworkId, Parent({ value: parent }), ...others);
  const level = network.world.create(NetworkId);
  const hero = createChild(level, createTransform(0), NetworkOwner({ peer: 2 }));
  const [near, far] = [createChild(level, createTransform(5)), createChild(level, createTransform(500))];
  const all = [level, hero, near, far, createChild(createChild(far)), createChild(near, createTransform(50))];
  const client = network.join(2);
  network.run(10);
  expect(all.map((entity) => findReplica(client, network.world, entity) !== undefined)).toEqual([
    true,
    true,
    true,
    false,
    false,
    true,
  ]);
});

test("clients adopt a change of the server's tick rate", () => {
  const network = new Network();
  network.world.create(NetworkId, createTransform(1));
  const client = network.join(2);
  network.run(10);
  network.world.setSingleton(FixedConfig, { targetHz: 30 });
  network.run(20);
  expect([client.world.getSingleton(FixedConfig).targetHz, getReplicatedState(client.world)]).toEqual([
    30,
    getReplicatedState(network.world),
  ]);
});
