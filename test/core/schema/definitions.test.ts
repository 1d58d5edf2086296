import {
  LocalTransform,
  NULL_ENTITY,
  blobAsset,
  component,
  field,
  objectComponent,
  registry,
  relation,
  singleton,
  write,
} from "godotecs";
import { expect, test } from "vitest";
import { Bag, Hit, Likes, Pos, Step, Tag, Team } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

const Curve = blobAsset("Curve", { name: field.string(), points: field.array(field.vec2()) });
const Everything = component("Everything", {
  flag: field.bool(true),
  i8: field.i8(-1),
  u8: field.u8(1),
  i16: field.i16(-2),
  u16: field.u16(2),
  i32: field.i32(-3),
  u32: field.u32(3),
  f32: field.f32(0.1),
  f64: field.f64(0.1),
  vec2: field.vec2({ y: 1 }),
  vec3: field.vec3(),
  vec4: field.vec4(),
  quat: field.quat(),
  color: field.color(),
  entity: field.entity(),
  text: field.string("hi"),
  resource: field.resource(),
  mood: field.enum(["calm", "angry"], "angry"),
  list: field.array(field.vec2(), 2),
  curve: field.blob(Curve),
});

test("every field kind has its default, and round-trips a written value", () => {
  const world = createTestWorld();
  const first = world.create(Everything);
  expect(world.get(first, Everything)).toEqual({
    flag: true,
    i8: -1,
    u8: 1,
    i16: -2,
    u16: 2,
    i32: -3,
    u32: 3,
    f32: Math.fround(0.1),
    f64: 0.1,
    vec2: { x: 0, y: 1 },
    vec3: { x: 0, y: 0, z: 0 },
    vec4: { x: 0, y: 0, z: 0, w: 0 },
    quat: { x: 0, y: 0, z: 0, w: 1 },
    color: { r: 1, g: 1, b: 1, a: 1 },
    entity: NULL_ENTITY,
    text: "hi",
    resource: "",
    mood: "angry",
    list: [
      { x: 0, y: 0 },
      { x: 0, y: 0 },
    ],
    curve: null,
  });
  const values = {
    flag: false,
    i8: -128,
    u8: 255,
    i16: -32768,
    u16: 65535,
    i32: -(2 ** 31),
    u32: 2 ** 32 - 1,
    f32: -0,
    f64: NaN,
    vec2: { x: 1, y: 2 },
    vec3: { x: 3, y: 4, z: 5 },
    vec4: { x: 6, y: 7, z: 8, w: 9 },
    quat: { x: 1, y: 0, z: 0, w: 0 },
    color: { r: 0, g: 0.5, b: 0, a: 1 },
    entity: first,
    text: "",
    resource: "res://a b.tres",
    mood: "calm",
    list: [
      { x: 1, y: 2 },
      { x: 3, y: Infinity },
    ],
    curve: Curve({ points: [{ x: 1 }] }),
  };
  const second = world.create(Everything(values));
  world.add(second, Tag);
  expect(world.get(second, Everything)).toEqual(values);
  expect(world.ref(second, Everything)).toEqual(values);

  const third = world.create(Everything);
  Object.assign(world.ref(third, Everything), values);
  expect(world.get(third, Everything)).toEqual(values);
  world.query(write(Everything)).forEach((everything) => {
    Object.assign(everything, values);
    expect(JSON.stringify(everything)).toBe(JSON.stringify(values));
  });
  expect(world.get(first, Everything)).toEqual(values);
});

test.each([
  [{ flag: 1 }, "E007", "true or false"],
  [{ u8: 256 }, "E007", "0 to 255"],
  [{ i32: 1.5 }, "E007", "an integer"],
  [{ f32: "1" }, "E007", "Everything.f32"],
  [{ f64: null }, "E007", "a number"],
  [{ vec3: 1 }, "E007", "x, y, z"],
  [{ vec3: [1, 2, 3] }, "E007", "x, y, z"],
  [{ vec3: { w: 1 } }, "E006", "Everything.vec3"],
  [{ entity: 5 }, "E007", "entity handle"],
  [{ text: 5 }, "E007", "a string"],
  [{ mood: "sad" }, "E007", '"calm", "angry"'],
  [{ list: [{}, {}, {}] }, "E007", "at most 2"],
  [{ curve: { points: [] } }, "E007", "Curve"],
  [{ flog: true }, "E006", 'Did you mean "flag"?'],
])("%j throws before anything is written", (invalidValues, code, expectedText) => {
  const world = createTestWorld();
  const entity = world.create(Everything);
  const emptyEntity = world.create();
  const before = world.get(entity, Everything);
  const commands = world.commandBuffer();
  const { version } = world;
  const values = { i8: 5, ...invalidValues };
  expectErrorCode(() => world.set(entity, Everything, values), code, expectedText);
  expectErrorCode(() => world.add(emptyEntity, Everything, values), code, expectedText);
  expectErrorCode(() => world.create(Pos, Everything(values)), code, expectedText);
  expectErrorCode(() => world.createMany(3, Everything(values)), code, expectedText);
  expectErrorCode(() => world.query().addAll(Everything, values), code, expectedText);
  expectErrorCode(() => commands.create(Pos, Everything(values)), code, expectedText);
  expectErrorCode(() => commands.set(entity, Everything, values), code, expectedText);
  expect([world.get(entity, Everything), world.count(), world.version, commands.count]).toEqual([
    before,
    2,
    version,
    0,
  ]);
});

test("defining a name twice returns the same component, unless the fields differ", () => {
  expect(component("test.Pos", { x: field.f32(), y: field.f32(2) })).toBe(Pos);
  expectErrorCode(() => component("test.Pos", { x: field.f32() }), "E002", "test.Pos");
  expectErrorCode(() => singleton("test.Pos", { x: field.f32(), y: field.f32(2) }), "E002");
});

test("the registry reports a type's index, size, alignment, version and kind", () => {
  const Mixed = component("Mixed", { a: field.u8(), b: field.f64(0, { range: [0, 1], tooltip: "B" }) }, { version: 3 });
  const type = registry.get(Mixed);
  expect(type).toMatchObject({ name: "Mixed", size: 9, alignment: 8, version: 3, kind: "data" });
  expect(type.fields.b.hints).toEqual({ range: [0, 1], tooltip: "B" });
  expect(registry.get(type.index)).toBe(type);
  expect(registry.get("Mixed")).toBe(type);
  expect(registry.get(Pos).version).toBe(1);
  const kinds = [Tag, Team, Bag, Step, Hit, Likes, Curve].map((definition) => registry.get(definition).kind);
  expect(kinds).toEqual(["tag", "shared", "object", "buffer", "event", "relation", "blob"]);
  expectErrorCode(() => registry.get(registry.count), "E004");
  expectErrorCode(() => registry.get("Mixd"), "E004", '"Mixed"');
});

test("an invalid definition throws and registers nothing", () => {
  const { count } = registry;
  for (const define of [
    () => component(""),
    () => component("Bad", { a: 1 }),
    () => component("Bad", { a: field.f32 }),
    () => component("Bad", { constructor: field.f32() }),
    () => component("Bad", { a: field.array(field.f32()) }),
    () => component("Bad", {}, { enabelable: true }),
    () => component("Bad", {}, { version: 0 }),
    () => objectComponent("Bad", {}),
    () => relation("Bad", { onTargetDestroyed: "cascade" }),
    () => field.u8(300),
    () => field.vec3({ w: 1 }),
    () => field.f32(0, { range: [2, 1] }),
    () => field.enum(["a", "a"]),
    () => field.enum(["a"], "b"),
    () => field.blob(Pos),
  ]) {
    expectErrorCode(define, "E001");
  }
  expect(registry.count).toBe(count);
});

test("defining a component that is too large for a chunk throws", () => {
  expectErrorCode(() => component("Huge", { data: field.array(field.f64(), 2100) }), "E003", "Huge");
});

test("a definition of the wrong kind throws, with a hint that names the correct API", () => {
  const world = createTestWorld();
  expectErrorCode(() => world.create(Step), "E005", "world.buffer");
  expectErrorCode(() => world.create(undefined), "E005", "import");
  expectErrorCode(() => world.getSingleton(Pos), "E005", "test.Pos");
  expectErrorCode(() => world.create(Pos, Pos({ x: 1 })), "E017", "test.Pos");
});

test("names are escaped in generated code", () => {
  const name = '"]; throw 1; //\n`${x}`\\\u2028';
  const HostileName = component(name, { [name]: field.enum([name, "b"]), 0: field.string(name) });
  const world = createTestWorld();
  const entity = world.create(HostileName);
  expect(world.get(entity, HostileName)).toEqual({ [name]: name, 0: name });
  world.query(write(HostileName)).forEach((value) => (value[name] = "b"));
  expect(world.get(entity, HostileName)[name]).toBe("b");
});

test("a blob is a frozen copy that many entities can reference", () => {
  const points = [{ x: 1, y: 2 }, { x: 3 }];
  const curve = Curve({ name: "ease", points });
  points.pop();
  expect(curve).toEqual({
    name: "ease",
    points: [
      { x: 1, y: 2 },
      { x: 3, y: 0 },
    ],
  });
  expect(() => (curve.points[0].x = 5)).toThrow(TypeError);
  expectErrorCode(() => Curve({ points: [{ x: "1" }] }), "E007");
  expectErrorCode(() => Curve({ point: [] }), "E006");
  const world = createTestWorld();
  for (const entity of world.createMany(2, Everything({ curve })))
    expect(world.get(entity, Everything).curve).toBe(curve);
});

test("LocalTransform defaults to the identity", () => {
  const world = createTestWorld();
  expect(world.get(world.create(LocalTransform), LocalTransform)).toEqual({
    pos: { x: 0, y: 0, z: 0 },
    rot: { x: 0, y: 0, z: 0, w: 1 },
    scale: 1,
  });
});

test("completing values without a base equals a round trip through a staged record", () => {
  const { type } = Everything;
  const inputs = [undefined, {}, { flag: false, i8: -0 }, { f32: 0.1, f64: 0.1 }, { f32: -0, f64: -0 }, { f32: NaN }];
  // An empty base selects the staged path, and supplies the same defaults.
  for (const input of inputs) expect(type.complete(input)).toStrictEqual(type.complete(input, {}));
  expect(type.complete({ i8: -0, f32: 0.1 })).toMatchObject({ i8: 0, f32: Math.fround(0.1) });
});
