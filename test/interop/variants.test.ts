import { blobAsset, component, field, makeEntity, objectComponent } from "godotecs";
import { expect, test } from "vitest";
import { getComponentByName, getDefinitionByName, getNamedFields, toSnakeCase } from "../../src/interop/names.ts";
import { Resource, Vector2i, Vector3, variants } from "../gdscript/facade.ts";

test.each([
  ["requestId", "request_id"],
  ["maxHPBonus", "max_hp_bonus"],
  ["pos2D", "pos2_d"],
  ["already_snake", "already_snake"],
])("%s is %s in GDScript", (name, expected) => expect(toSnakeCase(name)).toBe(expected));

test("fields whose snake_case names collide keep their original names", () => {
  const { type } = component("variants.Twins", {
    topSpeed: field.f32(),
    top_speed: field.f32(),
    lowSpeed: field.f32(),
  });
  expect([...getNamedFields(type).keys()]).toEqual(["topSpeed", "top_speed", "low_speed"]);
});

test("the error for a name of another kind lists the methods for that kind", () => {
  expect(() => getComponentByName("NavPath")).toThrow(
    '"NavPath" is of kind "buffer", expected "component". Use get_buffer',
  );
  expect(() => getDefinitionByName("EcsTim", "singleton")).toThrow('Did you mean "EcsTime"?');
});

test("the maximum index and version round-trip exactly, and an out-of-range pair is the null entity", () => {
  const entity = makeEntity(0xffffff, 0x1fffffff);
  expect(variants.fromEntity(variants.toEntity(entity))).toBe(entity);
  expect(
    [new Vector2i(-1, 0), new Vector2i(3, 0), new Vector2i(1 << 24, 1)].map((handle) => variants.fromEntity(handle)),
  ).toEqual([0, 0, 0]);
});

test("a blob is a Dictionary, or null", () => {
  const Route = blobAsset("variants.Route", { wayPoints: field.array(field.vec3()) });
  const { type } = component("variants.Patrol", { route: field.blob(Route), spare: field.blob(Route) });
  const dictionary = { route: { way_points: [new Vector3(1, 2, 3)] }, spare: null };
  expect(variants.toValues(type, type.complete(variants.fromValues(type, dictionary)))).toEqual(dictionary);
});

test("an object component is added without values, so its factory creates it", () => {
  objectComponent("variants.Brain", () => ({}));
  expect(variants.fromComponents({ "variants.Brain": {} })[0].values).toBeUndefined();
});

test.each([
  "user://evil.tres",
  "/etc/evil.tres",
  "res://../evil.tres",
  "res://a/..\\..\\evil.tres",
  "res:///evil.tres",
  "evil.tres",
])("the path %s is neither stored nor loaded", (path) => {
  expect(() => variants.fromField(field.resource(), new Resource(path), "look")).toThrow("E232");
  expect(variants.toField(field.resource(), path)).toBeNull();
});

test.each(["res://my art/a..b.png", "uid://c4f1", "res://level.tscn::BoxMesh_1"])("the path %s round-trips", (path) => {
  expect(variants.toField(field.resource(), variants.fromField(field.resource(), path, "look"))).toEqual(
    new Resource(path),
  );
});
