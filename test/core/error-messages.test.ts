import { expect, test } from "vitest";
import { EcsError, addCallName, formatSuggestion, formatAlternatives, validateOptions } from "../../src/core/errors.ts";
import { createDispatcher } from "../../src/gdscript/dispatcher.ts";
import { validateInt } from "../../src/interop/arguments.ts";
import { createTestWorld } from "../support/world.ts";

const NAMES = ["Health", "pos", "x", "game.Tint", "LocalTransform"];

test.each([
  ["Helth", "Health"],
  ["HEALTH", "Health"],
  ["pso", "pos"],
  ["position", "pos"],
  ["Tint", "game.Tint"],
  ["LocalTransfrom", "LocalTransform"],
])("%s is close to %s", (name, expected) => expect(formatSuggestion(name, NAMES)).toBe(` Did you mean "${expected}"?`));

test.each(["Mana", "Velocity", "y", "p", "rot", ""])("no name is suggested for %j", (name) => {
  expect(formatSuggestion(name, NAMES)).toBe("");
});

test("the alternatives are listed if none is close", () => {
  expect(formatAlternatives("mana", ["value", "max"])).toBe(' Expected one of "value", "max".');
  expect(formatAlternatives("mana", [])).toBe("");
  expect(() => validateOptions({ size: 1 }, ["name", "seed"], "World")).toThrow(
    'E001: World has no option "size". Expected one of "name", "seed".',
  );
  expect(() => validateOptions(null, [], "Query.schedule", "E120")).toThrow(
    'E120: Query.schedule: "options" must be an object, received null.',
  );
});

test("an argument error names the call, the parameter, the expected value and the actual value", () => {
  expect(() => createTestWorld().createMany(-1)).toThrow(
    'E016: World.createMany: "count" must be a non-negative integer, received -1.',
  );
});

test("the GDScript dispatch adds the innermost call's name, to argument errors only", () => {
  const inner = createDispatcher("EcsSpatialIndex", { nearest: (count) => validateInt(count, '"count"', 0, 9) });
  const outer = createDispatcher("EcsCommands", { playback: () => inner("nearest", "3") });
  expect(() => outer("playback")).toThrow(
    'E230: EcsSpatialIndex.nearest: "count" must be an int from 0 to 9, received "3".',
  );
  expect(addCallName(new EcsError("E010", "Other."), "Ecs.spawn").message).toBe("E010: Other.");
});
