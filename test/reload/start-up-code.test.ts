import { beforeEach, describe, expect, it, vi } from "vitest";

let ecs;
beforeEach(async () => {
  vi.resetModules();
  ecs = await import("godotecs");
});

const runners = {
  "the top level": (spawn) => void ecs.hotReload(spawn),
  onCreate(spawn) {
    ecs.hotReload(() => ecs.World.default.addSystem(ecs.system("Spawn", { onCreate: spawn })));
    ecs.World.default.update(0);
  },
};

describe.each(Object.entries(runners))("spawns in %s", (_label, run) => {
  /** Returns the handles that the start-up code receives. A string creates a Name, and a number a Health. */
  function spawnAll(values) {
    let handles;
    const getComponent = (value) => (typeof value === "string" ? ecs.Name : ecs.Health)({ value });
    run(() => void (handles = values.map((value) => ecs.World.default.create(getComponent(value)))));
    return handles;
  }

  it.each([1, 2, 3, 4, 5])("keep their handles as others are added, removed and reordered (seed %i)", (seed) => {
    const [world, random] = [ecs.World.default, new ecs.Random(seed)];
    world.destroyMany(world.createMany(seed));
    const values = ["player", "boss", "door", 10, 20];
    const expected = new Map(spawnAll(values).map((handle, index) => [values[index], handle]));
    world.createMany(10);
    for (let round = 0; round < 8; round++) {
      const next = [...expected.keys()].filter((_, index) => index !== random.nextUint() % 12);
      next.push(...Array.from({ length: 4 + round }, (_, index) => `added ${index}`));
      const shuffled = next
        .map((value) => [random.nextUint(), value])
        .sort(([a], [b]) => a - b)
        .map(([, value]) => value);
      const handles = spawnAll(shuffled).map((handle) => (world.isAlive(handle) ? handle : undefined));
      expect(handles).toEqual(shuffled.map((value) => expected.get(value)));
    }
    expect(world.count()).toBe(15);
  });

  it("keep their handles when their values are edited", () => {
    const handles = spawnAll([2, 4, 6, 6, "boss"]);
    expect(spawnAll([4, 8, 12, 6, "boss"])).toEqual(handles);
    expect(spawnAll([4, 8, 12, 6, "dragon"])).toEqual(handles);
  });

  it("receive dead handles for any number of added spawns", () => {
    spawnAll(["player"]);
    const world = ecs.World.default;
    world.createMany(6000);
    const handles = spawnAll(["player", ...Array.from({ length: 5000 }, () => 1)]);
    expect(handles.filter((handle) => world.isAlive(handle))).toEqual([handles[0]]);
  });

  it("register their observers once", () => {
    const observer = vi.fn();
    for (const names of [["boss"], ["tree", "boss"]]) {
      run(() => {
        for (const value of names) ecs.World.default.create(ecs.Name({ value }));
        ecs.World.default.onAdd(ecs.Health, observer);
      });
    }
    ecs.World.default.create(ecs.Health);
    expect(observer).toHaveBeenCalledTimes(1);
  });
});

it("moves instances to the new class, and saves and copies them after their functions were edited", () => {
  const world = ecs.World.default;
  const Old = ecs.hotReload(() => {
    class Purse {
      gold = 1;
      earn = () => (this.gold += 1);
      getLabel() {
        return "old";
      }
    }
    return ecs.objectComponent("Purse", () => new Purse());
  });
  const entity = world.create(Old);
  world.get(entity, Old).earn();
  const New = ecs.hotReload(() => {
    class Purse {
      gold = 1;
      earn = () => (this.gold += 10);
      getLabel() {
        return "new";
      }
    }
    return ecs.objectComponent("Purse", () => new Purse());
  });
  const copies = [ecs.loadWorld(ecs.saveWorld(world)).get(entity, New), world.get(world.instantiate(entity), New)];
  expect([world.get(entity, New).getLabel(), ...copies.map((copy) => copy.earn())]).toEqual(["new", 12, 12]);
});

it("reloads a world whose instances can't be copied", () => {
  const runGame = () =>
    ecs.hotReload(() => {
      class Safe {
        #code = 0;
        next() {
          return ++this.#code;
        }
      }
      ecs.World.default.addSystem(ecs.system("Start", { onCreate() {} }));
      return ecs.objectComponent("Safe", () => new Safe());
    });
  const world = ecs.World.default;
  const Safe = runGame();
  const entity = world.create(Safe);
  world.update(0);
  world.get(entity, Safe).next();
  expect(world.get(entity, runGame()).next()).toBe(2);
});
