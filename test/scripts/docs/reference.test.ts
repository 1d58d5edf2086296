import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as ecs from "godotecs";
import { expect, test } from "vitest";
import { parseGdScriptClass } from "../../../scripts/docs/gdscript-api.ts";
import { listGeneratedPages, listUndocumented, readApi, renderReference } from "../../../scripts/docs/reference.ts";
import { getTopic } from "../../../scripts/docs/topics.ts";
import { ROOT } from "../../../scripts/setup/paths.ts";
import releasedNames from "./released-names.json" with { type: "json" };

const api = await readApi();
const getDeclaration = (name) => api.declarations.find((declaration) => declaration.name === name);
const listExports = (entryPoint) =>
  (entryPoint === "GDScript"
    ? api.classes
    : api.declarations.filter(({ entryPoints }) => entryPoints.includes(entryPoint))
  ).map(({ name }) => name);

test("the generated pages are current", async () => {
  const pages = await renderReference(api);
  expect(listGeneratedPages().toSorted(), "Run npm run docs").toEqual([...pages.keys()].toSorted());
  for (const [path, text] of pages) {
    expect(readFileSync(join(ROOT, path), "utf8").replaceAll("\r\n", "\n"), `${path}: run npm run docs`).toBe(text);
  }
});

test("every export and GDScript class has a doc comment", () => {
  expect(listUndocumented(api)).toEqual([]);
});

test("an export without a doc comment is reported", () => {
  const declarations = [{ ...getDeclaration("World"), description: "", sourcePath: "src/world.ts" }];
  expect(listUndocumented({ ...api, declarations })).toEqual(["World in src/world.ts"]);
});

test("the reference has every value that godotecs exports at run time", () => {
  expect(listExports("godotecs")).toEqual(expect.arrayContaining(Object.keys(ecs)));
});

test.each(Object.entries(releasedNames))("%s has every name that the manual of 0.1.0 lists", (entryPoint, names) => {
  expect(names.filter((name) => !listExports(entryPoint).includes(name))).toEqual([]);
});

test("a class lists its public members with their signatures, and no internal one", () => {
  const members = new Map(getDeclaration("Random").members.map(({ name, signatures }) => [name, signatures]));
  expect(members.get("constructor")).toEqual(["new Random(seed: number | bigint = 0)"]);
  expect(members.get("nextInt")).toEqual(["nextInt(min: number, max: number): number"]);
  expect(ecs.Random.prototype).toHaveProperty("forkInto");
  expect(members.has("forkInto")).toBe(false);
});

test("a standard component lists its fields and defaults", () => {
  expect(api.definitions.get("Health")).toMatchObject({
    label: "Component, replicated",
    fields: [
      { name: "value", type: "f32", defaultValue: "100" },
      { name: "max", type: "f32", defaultValue: "100" },
    ],
  });
});

test("a source directory without a topic is an error", () => {
  expect(getTopic("src/core/query/query.ts").name).toBe("queries");
  expect(() => getTopic("src/features/weather/rain.ts")).toThrow("scripts/docs/topics.ts");
});

test.each(["\n", "\r\n"])("a GDScript class is read from its comments and signatures, with line end %j", (lineEnd) => {
  const source = `class_name Bell
extends Node3D
## Rings [code]a[0][/code] times.

## Emitted by [method ring].
signal rang(times: int)
enum Tone {
	LOW, ## Below [constant HIGH].
	HIGH,
}
const Helper := preload("helper.gd")
## In hertz.
@export_range(20, 2000) var pitch := 440.0:
	set(value):
		pitch = value
var _count := 0
## @internal
func reset() -> void:
	pass
#region Ringing
## Takes [param times] as an [int].
static func ring(
	times: int, tone := Tone.LOW
) -> bool:
	return true
#endregion
`;
  const { sections, ...header } = parseGdScriptClass("bell.gd", source.replaceAll("\n", lineEnd));
  expect(header).toMatchObject({ name: "Bell", baseClass: "Node3D", description: "Rings `a[0]` times." });
  const rows = [...sections].flatMap(([title, members]) =>
    members.map(({ signatures, description }) => [title, ...signatures, description]),
  );
  expect(rows).toEqual([
    ["Signals", "signal rang(times: int)", "Emitted by `ring`."],
    ["Enums", "enum Tone { LOW, HIGH }", "\n- `LOW`: Below `HIGH`."],
    ["Properties", "@export var pitch := 440.0", "In hertz."],
    ["Ringing", "static func ring(times: int, tone := Tone.LOW) -> bool", "Takes `times` as an `int`."],
  ]);
});
