import { readFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";

let warn;
beforeEach(() => void (warn = vi.spyOn(console, "warn").mockImplementation(() => {})));
afterEach(() => warn.mockRestore());

/** A program with its own registry. */
function importProgram() {
  vi.resetModules();
  return import("godotecs");
}

const accessors = {
  component: [
    (world, entity, Type, values) => world.set(entity, Type, values),
    (world, entity, Type) => world.get(entity, Type),
  ],
  sharedComponent: [
    (world, entity, Type, values) => world.set(entity, Type, values),
    (world, entity, Type) => world.get(entity, Type),
  ],
  singleton: [
    (world, _entity, Type, values) => world.setSingleton(Type, values),
    (world, _entity, Type) => world.getSingleton(Type),
  ],
  bufferElement: [
    (world, entity, Type, values) => world.buffer(entity, Type).push(values),
    (world, entity, Type) => ({ ...world.buffer(entity, Type).at(0) }),
  ],
};

describe.each(Object.entries(accessors))("a renamed field of a %s", (kind, [write, read]) => {
  const defineGold = (ecs, name, options) =>
    ecs[kind]("Gold", { [name]: ecs.field.i32(), [`${name}Note`]: ecs.field.string(), id: ecs.field.u8() }, options);
  const values = { coins: 500, coinsNote: "rare", id: 3 };

  it.each(["saveWorld", "saveWorldJson"])("is reported, and retained by %s for a later program", async (save) => {
    let ecs = await importProgram();
    let world = new ecs.World();
    const entity = world.create();
    write(world, entity, defineGold(ecs, "coins"), values);
    let file = ecs[save](world);

    ecs = await importProgram();
    const Renamed = defineGold(ecs, "money");
    world = ecs.loadWorld(ecs[save](ecs.loadWorld(file)));
    expect(read(world, entity, Renamed)).toEqual({ money: 0, moneyNote: "", id: 3 });
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/E413: Gold .*"coins"/));
    world.add(entity, ecs.Health);
    world.restore(world.snapshot());
    file = ecs[save](world);

    ecs = await importProgram();
    world = ecs.loadWorld(file);
    expect(read(world, entity, defineGold(ecs, "coins"))).toEqual(values);

    ecs = await importProgram();
    const Migrated = defineGold(ecs, "money", { version: 2, migrate: (old) => ({ ...old, money: old.coins }) });
    warn.mockClear();
    world = ecs.loadWorld(file);
    expect([read(world, entity, Migrated).money, warn.mock.calls]).toEqual([500, []]);
    expect(ecs.saveWorldJson(world)).not.toContain("retained");
  });

  it("is restored after hot reloads with typos", async () => {
    const ecs = await importProgram();
    const reload = (name) => ecs.hotReload(() => defineGold(ecs, name));
    const world = ecs.World.default;
    const entity = world.create();
    write(world, entity, reload("coins"), values);
    for (const name of ["coinz", "coin", "coinz"]) reload(name);
    expect(read(world, entity, reload("coins"))).toEqual(values);
  });
});

it("does not pass a retained value to a field of another kind, and discards it with its component", async () => {
  const ecs = await importProgram();
  const { field } = ecs;
  const reload = (fields) => ecs.hotReload(() => ecs.component("Gold", fields));
  const world = ecs.World.default;
  const [retained, cleared] = world.createMany(2, reload({ coins: field.i32() })({ coins: 5 }));
  world.remove(cleared, reload({}));
  expect(world.get(retained, reload({ coins: field.string() }))).toEqual({ coins: "" });
  reload({});
  const Gold = reload({ coins: field.f64() });
  expect([world.get(retained, Gold), world.archetypeOf(cleared).types]).toEqual([{ coins: 5 }, []]);
});

it("retains a field of a format 1 save", async () => {
  let ecs = await importProgram();
  ecs.component("fixture.Gold", { money: ecs.field.i32() });
  const file = ecs.saveWorld(ecs.loadWorld(readFileSync(new URL("fixtures/format-1-objects.save", import.meta.url))));
  ecs = await importProgram();
  const Gold = ecs.component("fixture.Gold", { coins: ecs.field.i32(), owner: ecs.field.string() });
  const world = ecs.loadWorld(file);
  expect(world.get(world.entities()[0], Gold)).toEqual({ coins: 500, owner: "Zoë" });
});

it.each(Object.entries(accessors))(
  "retains the members of a shortened array or vector of a %s",
  async (kind, [write, read]) => {
    const ecs = await importProgram();
    const { field } = ecs;
    const reload = (length, vector) =>
      ecs.hotReload(() => ecs[kind]("Path", { steps: field.array(field.i32(), length), goal: field[vector]() }));
    const world = ecs.World.default;
    const entity = world.create();
    write(world, entity, reload(4, "vec3"), { steps: [1, 2, 3, 4], goal: { x: 1, y: 2, z: 3 } });
    const Short = reload(2, "vec2");
    if (kind === "bufferElement") world.buffer(entity, Short).clear();
    write(world, entity, Short, { steps: [7, 8], goal: { x: 9, y: 2 } });
    reload(1, "vec2");
    ecs.loadWorld(ecs.saveWorld(world), world);
    expect(read(world, entity, reload(3, "vec2")).steps).toEqual([7, 8, 3]);
    expect(read(world, entity, reload(4, "vec3"))).toEqual({ steps: [7, 8, 3, 4], goal: { x: 9, y: 2, z: 3 } });
    expect(ecs.saveWorldJson(world)).not.toContain("retained");
  },
);

it.each(["saveWorld", "saveWorldJson"])("retains a renamed field of a blob through a reload and %s", async (save) => {
  const define = (ecs, name) => {
    const Curve = ecs.blobAsset("Curve", { [name]: ecs.field.array(ecs.field.vec2()) });
    return { Curve, Track: ecs.component("Track", { curve: ecs.field.blob(Curve) }) };
  };
  let ecs = await importProgram();
  const { Curve, Track } = ecs.hotReload(() => define(ecs, "points"));
  const entity = ecs.World.default.create(Track({ curve: Curve({ points: [{ x: 1, y: 2 }] }) }));
  ecs.hotReload(() => define(ecs, "pointz"));
  expect(warn).toHaveBeenCalledWith(expect.stringMatching(/E413: Curve .*"points"/));
  const file = ecs[save](ecs.loadWorld(ecs[save](ecs.World.default)));

  ecs = await importProgram();
  const world = ecs.loadWorld(file);
  expect(world.get(entity, define(ecs, "points").Track).curve).toEqual({ points: [{ x: 1, y: 2 }] });
});

it.each([
  ["component", (world, entity, Type) => world.remove(entity, Type)],
  ["component", (world, _entity, Type) => world.query(Type).removeAll(Type)],
  ["sharedComponent", (world, entity, Type) => world.remove(entity, Type)],
  ["bufferElement", (world, entity, Type) => world.removeBuffer(entity, Type)],
])("a %s that is removed and added again has no retained value", async (kind, remove) => {
  const ecs = await importProgram();
  const [write, read] = accessors[kind];
  const reload = (name) => ecs.hotReload(() => ecs[kind]("Gold", { [name]: ecs.field.i32() }));
  const world = ecs.World.default;
  const entity = world.create();
  write(world, entity, reload("coins"), { coins: 500 });
  const Renamed = reload("money");
  remove(world, entity, Renamed);
  write(world, entity, Renamed, { money: 1 });
  expect(read(world, entity, reload("coins"))).toEqual({ coins: 0 });
});

describe.each(["saveWorld", "saveWorldJson"])("%s", (save) => {
  it("retains a renamed field of an unread event", async () => {
    const defineLoot = (ecs, name) => ecs.event("Loot", { [name]: ecs.field.i32() });
    let ecs = await importProgram();
    let world = new ecs.World();
    for (const coins of [5, 7]) world.send(defineLoot(ecs, "coins"), { coins });
    let file = ecs[save](world);

    ecs = await importProgram();
    const Renamed = defineLoot(ecs, "money");
    world = ecs.loadWorld(file);
    world.send(Renamed, { money: 1 });
    world.restore(world.snapshot());
    file = ecs[save](world);

    ecs = await importProgram();
    const { type } = defineLoot(ecs, "coins");
    expect([...ecs.loadWorld(file).state.events.read(type, "test")]).toEqual([
      { coins: 5 },
      { coins: 7 },
      { coins: 0 },
    ]);
  });

  it("retains a blob's removed reference to a blob whose definition changes later", async () => {
    const define = (ecs, hasCurves, curveFields) => {
      const Curve = ecs.blobAsset("Curve", { length: ecs.field.i32(), ...curveFields });
      const Route = ecs.blobAsset(
        "Route",
        hasCurves ? { curves: ecs.field.array(ecs.field.blob(Curve)) } : { id: ecs.field.u8() },
      );
      return { Curve, Route, Track: ecs.component("Track", { route: ecs.field.blob(Route) }) };
    };
    let ecs = await importProgram();
    const { Curve, Route, Track } = ecs.hotReload(() => define(ecs, true));
    const curve = Curve({ length: 3 });
    const entity = ecs.World.default.create(Track({ route: Route({ curves: [curve, curve] }) }));
    ecs.hotReload(() => define(ecs, false));
    ecs.hotReload(() => define(ecs, false, { width: ecs.field.i32(2) }));
    const file = ecs[save](ecs.loadWorld(ecs[save](ecs.World.default)));

    ecs = await importProgram();
    const current = define(ecs, true, { width: ecs.field.i32() });
    const { curves } = ecs.loadWorld(file).get(entity, current.Track).route;
    expect(curves[0]).toEqual({ length: 3, width: 2 });
    expect(curves[1]).toBe(curves[0]);
  });
});
