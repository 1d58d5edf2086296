import * as ecs from "godotecs";
import { describe, expect, it } from "vitest";
import { Every, Track, describeWorld, createRandomWorld, applyRandomChanges, addSystems } from "./random-world.ts";

const { Health, LocalTransform, Random, World, changed, component, field, loadWorld, saveWorld, saveWorldJson } = ecs;
const FORMATS = [
  ["binary", saveWorld],
  ["JSON", saveWorldJson],
];

describe.each(FORMATS)("a %s save", (format, save) => {
  it.each(Array.from({ length: 20 }, (_, seed) => seed))(
    "round-trips a random world, which then simulates identically (seed %i)",
    (seed) => {
      const world = createRandomWorld(seed);
      const file = save(world);
      const copies = [addSystems(loadWorld(file)), loadWorld(file, createRandomWorld(seed + 50))];
      const before = { state: describeWorld(world), checksum: world.checksum() };
      applyRandomChanges(world, new Random(3), 30);
      for (const copy of copies) {
        expect({ state: describeWorld(copy), checksum: copy.checksum() }).toEqual(before);
        expect(Buffer.from(save(copy)).equals(Buffer.from(file))).toBe(true);
        applyRandomChanges(copy, new Random(3), 30);
        expect(copy.checksum()).toBe(world.checksum());
      }
    },
  );

  it("preserves live handles, stale handles and blob identity", () => {
    const world = new World();
    const [stale, track] = [world.create(), Track({ laps: 2 })];
    world.destroy(stale);
    const successor = world.create(Every({ entity: stale, track }));
    const other = world.create(Every({ entity: successor, track }), Health);
    const reserved = world.commandBuffer().create();
    const loaded = loadWorld(save(world));
    expect([loaded.get(successor, Every).entity, loaded.get(other, Every).entity]).toEqual([stale, successor]);
    expect(loaded.get(successor, Every).track).toBe(loaded.get(other, Every).track);
    loaded.createMany(5);
    expect([stale, reserved, successor].map((entity) => loaded.isAlive(entity))).toEqual([false, false, true]);
  });

  it("omits transient fields and instances", () => {
    const fields = { kept: field.i32(), note: field.string("new", { transient: true }) };
    const [Cache, Tally] = [component("Cache", fields), ecs.singleton("Tally", fields)];
    const Sprite = ecs.objectComponent("Sprite", () => ({ note: "new" }), { transient: true });
    const world = new World();
    const entity = world.create(Cache({ kept: 4, note: "secret" }), Sprite({ note: "secret" }));
    world.setSingleton(Tally, { kept: 5, note: "secret" });
    const loaded = loadWorld(save(world));
    expect(Buffer.from(save(world)).includes("secret")).toBe(false);
    expect([loaded.get(entity, Cache), loaded.get(entity, Sprite)]).toEqual([
      { kept: 4, note: "new" },
      { note: "new" },
    ]);
    expect(loaded.getSingleton(Tally)).toEqual({ kept: 5, note: "new" });
  });

  it("loads into a running world, which retains its systems, queries and observers", () => {
    const source = new World();
    source.createMany(3, Health);
    const world = new World();
    const [query, log] = [world.query(changed(Health)), []];
    world.addSystem(
      ecs.system("Count", { onCreate: () => log.push("create"), onUpdate: () => log.push(world.count()) }),
    );
    world.onAdd(Health, () => log.push("add"));
    world.onReplaced((reason) => log.push(reason));
    world.update(0);
    query.forEach(() => {});
    expect(loadWorld(save(source), world)).toBe(world);
    expect(query.count()).toBe(3);
    world.update(0);
    world.create(Health);
    expect(log).toEqual(["create", 0, "load", 3, "add"]);
  });

  it("restores an object with the factory's classes, or through save and load", () => {
    class Pouch {
      coins = 0;
      rich = () => this.coins > 5;
    }
    class Safe {
      #code;
      constructor(code) {
        this.#code = code;
      }
      open() {
        return this.#code;
      }
    }
    const Bag = ecs.objectComponent(`Bag ${format}`, () => ({
      pouch: new Pouch(),
      stock: { rope: 1 },
      seen: new Date(0),
    }));
    const Vault = ecs.objectComponent(`Vault ${format}`, () => new Safe(0), {
      save: (s) => s.open(),
      load: (n) => new Safe(n),
    });
    const world = new World();
    const entity = world.create(Bag, Vault(new Safe(77)));
    Object.assign(world.get(entity, Bag), { stock: { axe: 2 }, seen: new Date(9) }).pouch.coins = 9;
    const loaded = loadWorld(save(world));
    const { pouch, stock, seen } = loaded.get(entity, Bag);
    expect([pouch instanceof Pouch, pouch.rich(), stock, seen]).toEqual([true, true, { axe: 2 }, new Date(9)]);
    expect(loaded.get(entity, Vault).open()).toBe(77);
  });

  class Hidden {
    #count = 0;
    next() {
      return this.#count++;
    }
  }
  class Stranger {
    name = "";
  }
  it.each([
    ["a function", { act: () => 1 }, /instance\.act is a function/],
    ["private fields", new Hidden(), /is a Hidden, which has state/],
    ["a class that the factory does not create", { friend: new Stranger() }, /friend is a Stranger/],
    ["a promise", { soon: Promise.resolve() }, /soon is a Promise/],
  ])("rejects an object with %s", (_label, instance, message) => {
    const world = new World();
    world.create(ecs.objectComponent("Odd", () => ({}))(instance));
    expect(() => save(world)).toThrow(message);
    expect(() => save(world)).toThrow("E407");
    world.dispose();
  });
});

it("stores a uniform lane as one value, and detects a single differing row", () => {
  for (const outlierIndex of [-1, 0, 1, 333, 1000]) {
    const world = new World();
    const entities = world.createMany(1001, LocalTransform, Every);
    if (outlierIndex >= 0) world.set(entities[outlierIndex], Every, { u8: 1, i16: 256, f32: -0, f64: 2 });
    expect(loadWorld(saveWorld(world)).checksum()).toBe(world.checksum());
    if (outlierIndex < 0) expect(saveWorld(world).length).toBeLessThan(1001 * 4 + 4000);
  }
});
