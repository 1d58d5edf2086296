import * as ecs from "godotecs";
import { describe, expect, it } from "vitest";
import {
  Brain,
  Every,
  Hit,
  Item,
  Likes,
  Score,
  Stunned,
  Team,
  describeWorld,
  createRandomWorld,
  applyRandomChanges,
  addSystems,
} from "../../serialization/random-world.ts";

const { Health, LocalTransform, Name, Random, World, arenaUsage, changed, component, field, system } = ecs;
const SEEDS = Array.from({ length: 25 }, (_, seed) => seed);

describe("restore", () => {
  it.each(SEEDS)("restores a random world, and replays to the same checksum (seed %i)", (seed) => {
    const world = createRandomWorld(seed);
    const other = addSystems(new World());
    const snapshot = world.snapshot(seed % 2 ? createRandomWorld(seed + 99).snapshot() : undefined);
    const before = { state: describeWorld(world), checksum: world.checksum() };
    applyRandomChanges(world, new Random(5), 40);
    const after = { state: describeWorld(world), checksum: world.checksum() };

    for (const target of [world, other, world]) {
      target.restore(snapshot);
      expect({ state: describeWorld(target), checksum: target.checksum() }).toEqual(before);
      applyRandomChanges(target, new Random(5), 40);
      expect({ state: describeWorld(target), checksum: target.checksum() }).toEqual(after);
      applyRandomChanges(target, new Random(6), 20);
    }
  });

  it("keeps queries, refs and buffers valid, marks everything as changed, and notifies only onReplaced", () => {
    const world = new World();
    const entity = world.create(Health({ value: 5 }));
    const [ref, items, query] = [world.ref(entity, Health), world.buffer(entity, Item), world.query(changed(Health))];
    items.push({ name: "axe" });
    const snapshot = world.snapshot();
    world.createMany(5000, Health);
    items.clear();
    ref.value = 6;
    query.forEach(() => {});
    const notifications = [];
    world.onRemove(Health, () => notifications.push("remove"));
    world.onReplaced((reason) => notifications.push(reason));
    world.onReplaced(() => notifications.push("unsubscribed"))();
    const { version } = world;

    world.restore(snapshot);
    expect([ref.value, items.at(0).name, query.count(), notifications]).toEqual([5, "axe", 1, ["restore"]]);
    expect(world.version).toBeGreaterThan(version);
  });

  it("restores reclaimed archetypes and garbage-collected strings", () => {
    const world = new World();
    const entity = world.create(Team({ id: -1 }), Name({ value: "first" }));
    const snapshot = world.snapshot();
    for (let id = 0; id < 3000; id++) {
      world.set(entity, Team, { id });
      world.set(entity, Name, { value: `n${id}` });
    }
    world.restore(snapshot);
    const second = world.create(Name({ value: "n2999" }));
    expect([world.get(entity, Team).id, world.get(entity, Name).value]).toEqual([-1, "first"]);
    expect(world.get(second, Name).value).toBe("n2999");
  });

  it("keeps a handle that a command buffer had reserved", () => {
    const world = new World();
    const commands = world.commandBuffer();
    const reserved = commands.create(Health);
    world.restore(world.snapshot());
    expect(world.create()).not.toBe(reserved);
    commands.playback();
    expect(world.has(reserved, Health)).toBe(true);
  });

  it("throws during an update or an iteration, and for anything but a valid snapshot", () => {
    const world = new World();
    world.create(Health);
    const snapshot = world.snapshot();
    expect(() => world.query(Health).forEach(() => world.restore(snapshot))).toThrow("E012");
    world.addSystem(system("Rewind", { onUpdate: () => world.restore(snapshot) }));
    expect(() => world.update(0)).toThrow("E053");
    expect(() => world.restore({})).toThrow("E016");
    snapshot.dispose();
    expect(() => world.restore(snapshot)).toThrow("E400");
    expect(world.count()).toBe(1);
  });

  it("changes nothing if a clone throws", () => {
    let shouldThrow = false;
    const ThrowingClone = ecs.objectComponent("Fragile", () => ({}), { clone: () => (shouldThrow ? null.x : {}) });
    const world = new World();
    world.create(ThrowingClone);
    const snapshot = world.snapshot();
    world.create(Health);
    shouldThrow = true;
    expect(() => world.restore(snapshot)).toThrow(TypeError);
    expect(world.count()).toBe(2);
  });
});

describe("a snapshot", () => {
  it("allocates no more memory when reused, and frees it when disposed", () => {
    const world = new World();
    world.createMany(20_000, LocalTransform);
    const initialBytes = arenaUsage().usedBytes;
    const snapshot = world.snapshot();
    expect(arenaUsage().usedBytes).toBe(initialBytes);
    world.snapshot(snapshot);
    const baselineUsage = arenaUsage();
    for (let frame = 0; frame < 50; frame++) world.restore(world.snapshot(snapshot));
    expect(arenaUsage()).toEqual(baselineUsage);
    expect([snapshot.entityCount, snapshot.byteLength > 20_000 * 32]).toEqual([20_000, true]);
    snapshot.dispose();
    expect(arenaUsage().usedBytes).toBe(initialBytes);
  });
});

describe("checksum", () => {
  function createSample() {
    const world = new World({ seed: 1 });
    const [a, b] = world.createMany(2, Every, Stunned, Brain);
    return { world, a, b };
  }

  const changes = {
    "a float": ({ world, b }) => world.set(b, Every, { f32: -0 }),
    "a double": ({ world, b }) => world.set(b, Every, { f64: 1 }),
    "a byte": ({ world, b }) => world.set(b, Every, { bool: true }),
    "a string": ({ world, b }) => world.set(b, Every, { string: "x" }),
    "an enable bit": ({ world, b }) => world.setEnabled(b, Stunned, false),
    "row order": ({ world, a }) => [world.add(a, Health), world.remove(a, Health)],
    "a free index": ({ world }) => world.destroy(world.create()),
    "a buffer": ({ world, a }) => world.buffer(a, Item).push(),
    "a relation pair": ({ world, a, b }) => world.relate(a, Likes, b),
    "an object": ({ world, a }) => world.get(a, Brain).goals.push(1),
    "a singleton": ({ world }) => world.setSingleton(Score),
    "an event": ({ world }) => world.send(Hit),
    time: ({ world }) => world.update(0.001),
    "random state": ({ world }) => world.rng.nextUint(),
  };
  it.each(Object.keys(changes))("changes with %s", (name) => {
    const subject = createSample();
    expect(subject.world.checksum()).toBe(createSample().world.checksum());
    changes[name](subject);
    expect(subject.world.checksum()).not.toBe(createSample().world.checksum());
  });

  it("ignores NaN payloads, string ids, transient fields and buffers that were only read", () => {
    const Cached = component("Cached", {
      value: field.f32(),
      note: field.string(),
      id: field.i32(0, { transient: true }),
    });
    const checksums = [0x7fc00000, 0xffc00123].map((bits, variant) => {
      const world = new World();
      const entity = world.create(Cached({ note: variant ? "other" : "", id: variant }));
      world.set(entity, Cached, { note: "same" });
      if (variant) world.buffer(entity, Item);
      const lane = world.archetypeOf(entity).chunks[0].write(Cached).value;
      new Uint32Array(lane.buffer, lane.byteOffset, 1)[0] = bits;
      return world.checksum();
    });
    expect(checksums[0]).toBe(checksums[1]);
  });
});
