import { expect, test } from "vitest";
import { parseFieldPath } from "../../../src/core/schema/field-path.ts";
import { findUnsafePathReason, isProjectPath } from "../../../src/core/schema/resource-path.ts";

test.each([
  ["Health.value", "Health", ["value"]],
  ["game.value", "game", ["value"]],
  ["game.Tint.value.r", "game.Tint", ["value", "r"]],
  ["game.Tint", "game.Tint", []],
  ["mod.Unknown.value", "mod.Unknown", ["value"]],
  ["Unknown", "Unknown", []],
])("the field path %s is split after the longest component name", (path, componentName, fieldPath) => {
  const isComponent = (name) => ["Health", "game", "game.Tint"].includes(name);
  expect(parseFieldPath(path, isComponent)).toEqual({ componentName, fieldPath });
});

test.each([
  ["res://art/ship..v2.tres", true, undefined],
  ["res://level.tscn::Mesh_1", true, undefined],
  ["uid://b3x7", true, undefined],
  ["art/ship.tres", false, undefined],
  ["res://player.gd", true, "a script"],
  ["res://art/../../ship.tres", false, "outside the game"],
  ["res://art\\..\\ship.tres", false, "outside the game"],
  ["res:///ship.tres", false, "outside the game"],
  ["user://ship.tres", false, "outside the game"],
])("the resource path %s is classified", (path, isInProject, reason) => {
  expect([isProjectPath(path), findUnsafePathReason(path)]).toEqual([isInProject, reason]);
});
