import { describe, expect, it, vi } from "vitest";

/** Imports a new instance of the library, with its own registry. */
async function importProgram() {
  vi.resetModules();
  return import("godotecs");
}
const [oldEcs, currentEcs, thirdEcs] = [await importProgram(), await importProgram(), await importProgram()];
let nextId = 0;

describe.each(["saveWorld", "saveWorldJson"])("a save from %s", (save) => {
  /** Saves `values` in each kind of definition, and loads each with the definition's fields changed to `fields`. */
  function roundTrip(oldFields, values, fields, options, oldOptions) {
    const id = nextId++;
    const define = (ecs, createFields, definitionOptions) => {
      const [data, shared, buffer, single, event, blob] =
        "component sharedComponent bufferElement singleton event blobAsset"
          .split(" ")
          .map((kind) => ecs[kind](`${kind} ${id}`, createFields(ecs.field), definitionOptions));
      return {
        data,
        shared,
        buffer,
        single,
        event,
        blob,
        holder: ecs.component(`holder ${id}`, { blob: ecs.field.blob(blob) }),
      };
    };
    const previous = define(oldEcs, oldFields, oldOptions);
    const world = new oldEcs.World();
    world.create(previous.data);
    const entity = world.create(
      previous.data(values),
      previous.shared(values),
      previous.holder({ blob: previous.blob(values) }),
    );
    world.buffer(entity, previous.buffer).push(values);
    world.setSingleton(previous.single, values);
    world.send(previous.event, values);

    const current = define(currentEcs, fields, options);
    const loaded = currentEcs.loadWorld(oldEcs[save](world));
    const actual = [
      loaded.get(entity, current.shared),
      loaded.buffer(entity, current.buffer).at(0),
      loaded.getSingleton(current.single),
    ];
    loaded.addSystem(currentEcs.system("Read", { onUpdate: (state) => actual.push(...state.read(current.event)) }));
    loaded.update(0);
    const result = loaded.get(entity, current.data);
    expect([...actual, loaded.get(entity, current.holder).blob]).toEqual(Array.from({ length: 5 }, () => result));
    return result;
  }

  it("loads after fields were added, removed, reordered and widened", () => {
    const previous = (f) => ({
      hp: f.u8(),
      gone: f.f32(),
      at: f.vec2(),
      on: f.bool(),
      mode: f.enum(["a", "b"]),
      list: f.array(f.i8(), 2),
    });
    const current = (f) => ({
      list: f.array(f.f32(9), 3),
      mode: f.enum(["b", "c", "a"]),
      on: f.i32(),
      at: f.vec3({ z: 4 }),
      mana: f.f32(7),
      hp: f.f64(),
    });
    const values = { hp: 200, gone: 1, at: { x: 1, y: 2 }, on: true, mode: "b", list: [-1, 2] };
    expect(roundTrip(previous, values, current)).toEqual({
      list: [-1, 2, 9],
      mode: "b",
      on: 1,
      at: { x: 1, y: 2, z: 4 },
      mana: 7,
      hp: 200,
    });
  });

  it("runs migrate for a higher version, and only then", () => {
    const migrate = (values, fromVersion) => ({ ...values, hp: values.health * 10 + fromVersion });
    const previous = (f) => ({ health: f.i32(), name: f.string() });
    const current = (f) => ({ hp: f.f32(), name: f.string() });
    expect(roundTrip(previous, { health: 4, name: "x" }, current, { version: 3, migrate }, { version: 2 })).toEqual({
      hp: 42,
      name: "x",
    });
    expect(roundTrip(previous, { health: 4 }, current, { migrate }).hp).toBe(0);
  });

  it.each([
    ["a value that a narrower field can't hold", (f) => ({ n: f.u8() }), {}, /E405.*n contains 300/],
    ["a field of an incompatible kind", (f) => ({ n: f.vec3() }), {}, /E405.*was i32, and is now vec3/],
    ["a migrate that throws", (f) => ({ n: f.i32() }), { version: 3, migrate: () => null.x }, /E405.*migrate/],
    [
      "a migrate with a misspelt field",
      (f) => ({ n: f.i32() }),
      { version: 3, migrate: () => ({ m: 1 }) },
      /E405.*"m"/,
    ],
    ["a newer version of a component", (f) => ({ n: f.i32() }), { version: 1 }, /E403.*version 2/],
  ])("is rejected for %s", (_label, fields, options, message) => {
    expect(() =>
      roundTrip((f) => ({ n: f.i32() }), { n: 300 }, fields, { version: 2, ...options }, { version: 2 }),
    ).toThrow(message);
  });

  it.each([
    "res://evil.gd",
    "res://a.GD ",
    "res://a.tscn::GDScript_x",
    "user://a.tres",
    "/etc/a.png",
    "res://../a.png",
    "C:\\a.png",
    "http://a/b.png",
  ])("rejects %s in a resource field", (path) => {
    expect(() =>
      roundTrip(
        (f) => ({ look: f.string() }),
        { look: path },
        (f) => ({ look: f.resource() }),
      ),
    ).toThrow("E406");
    expect(() =>
      roundTrip(
        (f) => ({ look: f.resource() }),
        { look: path },
        (f) => ({ look: f.string() }),
      ),
    ).toThrow("E406");
  });

  it.each(["res://art/my orc.v2.png", "res://a.tscn::Mesh_x1", "uid://b8x2", "art/..orc.glb"])(
    "keeps the resource %s",
    (look) => {
      expect(
        roundTrip(
          (f) => ({ look: f.resource() }),
          { look },
          (f) => ({ look: f.resource() }),
        ),
      ).toEqual({ look });
    },
  );

  it("retains unknown types, saves them again, and migrates them to a later definition", () => {
    const defineMod = (ecs, extra = {}) => {
      const Lore = ecs.blobAsset(`mod.Lore ${save}`, { text: ecs.field.string() });
      const fields = { power: ecs.field.f32(), owner: ecs.field.entity(), lore: ecs.field.blob(Lore), ...extra };
      return {
        Lore,
        Wand: ecs.component(`mod.Wand ${save}`, fields, { enableable: true }),
        Spell: ecs.bufferElement(`mod.Spell ${save}`, fields),
        Mana: ecs.singleton(`mod.Mana ${save}`, fields),
        Book: ecs.objectComponent(`mod.Book ${save}`, () => ({ pages: new Map() })),
        Serves: ecs.relation(`mod.Serves ${save}`),
      };
    };
    const previous = defineMod(oldEcs);
    const world = new oldEcs.World();
    const destroyed = world.create(previous.Wand);
    const values = { power: 3, owner: destroyed, lore: previous.Lore({ text: "old" }) };
    const mage = world.create(previous.Wand(values), previous.Book({ pages: new Map([[1, "x"]]) }));
    world.setEnabled(mage, previous.Wand, false);
    world.buffer(mage, previous.Spell).push(values);
    world.setSingleton(previous.Mana, values);
    world.relate(mage, previous.Serves, mage);

    const unmodded = currentEcs.loadWorld(oldEcs[save](world));
    expect([unmodded.checksum(), currentEcs.registry.find(previous.Wand.name)]).toEqual([world.checksum(), undefined]);
    unmodded.destroy(destroyed);
    unmodded.add(mage, currentEcs.Health);
    const reopened = thirdEcs.loadWorld(currentEcs[save](unmodded));
    const defineDuringIteration = () => reopened.query().forEach(() => defineMod(thirdEcs));
    expect(defineDuringIteration).toThrow("E412");

    for (const [ecs, loaded] of [
      [thirdEcs, reopened],
      [currentEcs, unmodded],
    ]) {
      const current = defineMod(ecs, { charges: ecs.field.u8(5) });
      const expected = { ...values, charges: 5 };
      const actual = [
        loaded.get(mage, current.Wand),
        loaded.buffer(mage, current.Spell).at(0),
        loaded.getSingleton(current.Mana),
      ];
      expect(actual).toEqual([expected, expected, expected]);
      expect([loaded.isEnabled(mage, current.Wand), loaded.targets(mage, current.Serves)]).toEqual([false, [mage]]);
      expect([loaded.get(mage, current.Book).pages.get(1), loaded.has(mage, ecs.Health), loaded.count()]).toEqual([
        "x",
        true,
        1,
      ]);
    }
  });
});
