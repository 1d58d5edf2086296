import {
  DisabledTag,
  Health,
  LocalTransform,
  Name,
  NetworkId,
  NetworkOwner,
  Parent,
  Predicted,
  Random,
  addBuiltins,
  event,
  field,
  loadWorld,
  optional,
  saveWorld,
} from "godotecs";
import { expect, test } from "vitest";
import { Network, getReplicatedState } from "./network.ts";

const Walk = event("net.OwnedWalk", { entity: field.entity(), by: field.f32() }, { replicated: true });

function setUpEndpoint(endpoint) {
  const { world } = endpoint;
  addBuiltins(world);
  endpoint.onInput(Walk, ({ entity, by }) => {
    world.ref(entity, LocalTransform).pos.x += by;
    if (by > 2) world.add(entity, Name, { value: "fast" });
    if (by < -2) world.remove(entity, Name);
  });
}

test.each([1, 2, 3])(
  "predicting clients converge through ownership changes, restores and loads on any endpoint (seed %i)",
  (seed) => {
    const random = new Random(seed);
    const pick = (list) => list[random.nextInt(0, list.length)];
    const network = new Network({ bytesPerTick: pick([300, 16_384]) }, seed);
    const { world } = network;
    const clients = [network.join(2), network.join(3, { interpolationTicks: 0 })];
    const endpoints = [network.server, ...clients];
    const rollbacksByWorld = new Map();
    const rollBack = (target) => {
      pick(rollbacksByWorld.get(target) ?? [() => {}])();
      const [snapshot, save] = [target.snapshot(), saveWorld(target)];
      rollbacksByWorld.set(target, [() => target.restore(snapshot), () => loadWorld(save, target)]);
    };
    const changes = [
      (entity) => world.set(entity, NetworkOwner, { peer: pick([1, 2, 3]) }),
      (entity) => world.set(entity, NetworkOwner, { peer: pick([2, 3]) }),
      (entity) => world.remove(entity, pick([NetworkOwner, Parent, DisabledTag])),
      (entity) => world.add(entity, pick([DisabledTag, Health({ value: 0 }), Health])),
      (entity) => world.create(NetworkId, LocalTransform, Parent({ value: entity })),
      () => pick([true, false, false]) && rollBack(pick(endpoints).world),
    ];
    endpoints.forEach(setUpEndpoint);
    world.createMany(45, NetworkId, LocalTransform);
    network.conditions = { loss: 0.2, repeat: 0.1, delay: 6 };
    network.run(250, () => {
      pick(changes)(pick(world.entities()));
      for (const client of clients.filter(({ isJoined }) => isJoined)) {
        for (const entity of client.owned().slice(0, 4))
          client.sendInput(Walk, { entity, by: random.nextRange(-3, 3) });
      }
    });
    network.run(400);

    for (const { world: clientWorld, peer } of clients) {
      const getEntitiesWith = (C) => new Set(clientWorld.query(C, optional(DisabledTag)).entities());
      const ownedEntities = [...getEntitiesWith(NetworkOwner)].filter(
        (entity) => clientWorld.get(entity, NetworkOwner).peer === peer,
      );
      expect([getReplicatedState(clientWorld), clientWorld.count(), getEntitiesWith(Predicted)]).toEqual([
        getReplicatedState(world),
        world.count(),
        new Set(ownedEntities),
      ]);
      expect(ownedEntities.length).toBeGreaterThan(0);
    }
  },
);
