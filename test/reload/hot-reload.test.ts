import { beforeEach, expect, it, vi } from "vitest";

// Each test imports a new module instance, with its own registry and its own first generation.
let ecs;
beforeEach(async () => {
  vi.resetModules();
  ecs = await import("godotecs");
});

/** Loads a game that spawns at its top level and in onCreate, and returns the handles. */
function loadGame(fields, { step = 1, options, log = [], shouldThrow = false } = {}) {
  return ecs.hotReload(() => {
    const { World, Parent, bufferElement, component, objectComponent, system, systemGroup, write } = ecs;
    const Ship = component("Ship", fields, options);
    const Cargo = bufferElement("Cargo", fields, options);
    const Sprite = objectComponent("Sprite", () => ({}));
    const world = new World({ name: "game" });
    const flagship = world.create(Ship, Sprite);
    const result = { world, Ship, Cargo, Sprite, flagship };
    world.addSystem(
      system("Fly", {
        group: systemGroup("Flight"),
        onCreate() {
          result.escort = world.create(Ship, Parent({ value: flagship }));
          world.onSet(Ship, () => log.push(`set ${step}`));
        },
        onUpdate: (state) => state.query(write(Ship)).forEach((ship) => void (ship.fuel += step)),
        onDestroy: () => log.push(`destroy ${step}`),
      }),
    );
    world.onAdd(ecs.Health, () => log.push(`add ${step}`));
    if (shouldThrow) throw new Error("a typo");
    return result;
  });
}

const createOldFields = () => ({
  fuel: ecs.field.u8(),
  cache: ecs.field.i32(0, { transient: true }),
  gone: ecs.field.f32(),
});
const createNewFields = () => ({
  name: ecs.field.string("new"),
  cache: ecs.field.i32(0, { transient: true }),
  fuel: ecs.field.f64(),
});

function startGame(log) {
  const first = loadGame(createOldFields(), { log });
  const { world, flagship, Ship, Cargo } = first;
  world.create();
  world.update(0);
  world.ref(flagship, Ship).cache = 7;
  world.buffer(flagship, Cargo).push({ fuel: 3 });
  return first;
}

it("retains data, handles, hierarchy and instances under the new fields, and spawns no duplicates", () => {
  const old = startGame();
  const sprite = old.world.get(old.flagship, old.Sprite);
  const { world, flagship, escort, Ship, Cargo, Sprite } = loadGame(createNewFields(), { step: 10 });
  expect([world === old.world, flagship, escort, world.count()]).toEqual([true, old.flagship, old.escort, 3]);
  world.update(0);
  expect(world.get(flagship, Ship)).toEqual({ name: "new", cache: 7, fuel: 11 });
  expect([world.children(flagship), world.buffer(flagship, Cargo).at(0).fuel]).toEqual([[escort], 3]);
  expect(world.get(flagship, Sprite)).toBe(sprite);
  expect(() => world.create(old.Ship)).toThrow("E552");
});

it("replaces the old code's systems and observers, and preserves the others and their order", () => {
  const log = [];
  const { world, Ship: OldShip } = startGame(log);
  world.onAdd(OldShip, () => log.push("outside add"));
  world.addSystem(ecs.system("Outside", { group: "Flight", onUpdate: () => log.push("outside") }));
  world.onReplaced((reason) => log.push(reason));
  world.setSystemEnabled("Fly", false);
  const { Ship } = loadGame(createNewFields(), { step: 2, log });
  world.set(world.create(ecs.Health), Ship);
  world.update(0);
  expect(log).toEqual(["destroy 1", "reload", "add 2", "outside add", "set 2", "outside"]);
  const systems = world.scheduler.listSystems().map(({ definition, enabled }) => [definition.name, enabled]);
  expect(systems).toEqual([
    ["Fly", false],
    ["Outside", true],
  ]);
});

it.each([
  ["throws", () => loadGame(createNewFields(), { step: 5, shouldThrow: true }), "a typo"],
  ["has a field that the data cannot convert to", () => loadGame({ fuel: ecs.field.vec3() }), "E405"],
  [
    "has a migrate that throws",
    () => loadGame(createNewFields(), { options: { version: 2, migrate: () => null.x } }),
    "E405",
  ],
  ["redefines a built-in", () => ecs.hotReload(() => ecs.component("Health", createNewFields())), "E002"],
])("leaves the old code and data unchanged if the new code %s", (_label, reload, message) => {
  const log = [];
  const { world, flagship, Ship, Cargo } = startGame(log);
  const [checksum, snapshot, cargo] = [world.checksum(), world.snapshot(), world.buffer(flagship, Cargo)];
  expect(reload).toThrow(message);
  expect([world.checksum(), snapshot.isRestorable, cargo.length]).toEqual([checksum, true, 1]);
  expect(ecs.registry.find("Ship")).toBe(Ship);
  world.update(0);
  world.create(ecs.Health);
  expect([world.get(flagship, Ship).fuel, log]).toEqual([2, ["add 1"]]);
  expect(loadGame(createNewFields()).world.count()).toBe(4);
});

it("runs migrate for a higher version, and invalidates snapshots of the old fields", () => {
  const snapshot = startGame().world.snapshot();
  const options = { version: 2, migrate: (old) => ({ ...old, fuel: old.fuel * 100 }) };
  const { world, flagship, Ship } = loadGame(createNewFields(), { options });
  expect(world.get(flagship, Ship)).toMatchObject({ fuel: 100, cache: 7 });
  expect(() => world.restore(snapshot)).toThrow(/E400.*outdated definition of Ship/);
});

it("changes no data and allocates no memory if only the code has changed", () => {
  const { world } = startGame();
  loadGame(createOldFields());
  const before = [world.checksum(), ecs.arenaUsage().usedBytes];
  for (let round = 0; round < 10; round++) loadGame(createOldFields(), { step: round });
  expect([world.checksum(), ecs.arenaUsage().usedBytes]).toEqual(before);
});

it("starts an added system, destroys a deleted one, retains unread events, and does not re-add one that the game removed", () => {
  const log = [];
  const loadVersion = (...names) =>
    ecs.hotReload(() => {
      const world = ecs.World.default;
      const Ping = ecs.event("Ping", { n: ecs.field.i32() });
      for (const name of names) {
        const onUpdate = (state) => [...state.read(Ping)].forEach(({ n }) => log.push(`${name} ${n}`));
        world.addSystem(ecs.system(name, { onCreate: () => world.create(), onUpdate }));
      }
      world.setSingleton(ecs.singleton(`Config ${names}`, { level: ecs.field.i32() }), { level: names.length });
      return Ping;
    });
  const Ping = loadVersion("Stays", "Goes", "Once");
  const world = ecs.World.default;
  world.update(0);
  world.removeSystem("Once");
  world.send(Ping, { n: 1 });
  world.update(0);
  world.send(Ping, { n: 2 });
  loadVersion("Stays", "Once", "Comes");
  world.update(0);
  expect([log, world.count()]).toEqual([["Stays 1", "Goes 1", "Stays 2", "Comes 1", "Comes 2"], 4]);
  expect(world.getSingleton(ecs.registry.find("Config Stays,Once,Comes")).level).toBe(3);
});

it("unregisters a definition with forget, and restores its data when it is defined again", () => {
  const { flagship } = startGame();
  ecs.hotReload(() => new ecs.World({ name: "game" }), { forget: true });
  expect(ecs.registry.find("Ship")).toBeUndefined();
  const { world, Ship } = loadGame(createNewFields());
  expect(world.get(flagship, Ship).cache).toBe(7);
});

it("throws during an update, and when called recursively", () => {
  const { world } = startGame();
  expect(() => ecs.hotReload(() => ecs.hotReload(() => {}))).toThrow("E550");
  expect(() => ecs.hotReload(() => world.dispose())).toThrow("E551");
  world.addSystem(ecs.system("Reload", { onUpdate: () => ecs.hotReload(() => {}) }));
  expect(() => world.update(0)).toThrow("E053");
});

it("returns a dead handle, not another entity's, for a spawn that the old code lacked", () => {
  const first = ecs.hotReload(() => ecs.World.default.create());
  ecs.World.default.createMany(5);
  const [reloaded, added] = ecs.hotReload(() => ecs.World.default.createMany(2));
  expect([reloaded, ecs.World.default.isAlive(added), ecs.World.default.count()]).toEqual([first, false, 6]);
});
