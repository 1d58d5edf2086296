import { system } from "godotecs";
import { expect, onTestFinished, test, vi } from "vitest";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

function createWorld(...systems) {
  const world = createTestWorld();
  for (const definition of systems) world.addSystem(definition);
  return world;
}

test.each(["before", "after"])("a misspelt name in %s is thrown once, after the frame", (option) => {
  const onUpdate = vi.fn();
  const world = createWorld(system("Movement", {}), system("Aim", { [option]: "Movment", onUpdate }));
  expectErrorCode(() => world.update(0), "E055", option, '"Movment"', 'Did you mean "Movement"');
  world.addSystem(system("Other", {}));
  world.update(0);
  expect(onUpdate).toHaveBeenCalledTimes(2);
});

test("a system that is defined but not added is no error", () => {
  const Later = system("Later", {});
  const world = createWorld(system("Early", { after: ["Later", "ecs.Movement"] }));
  world.onError = vi.fn();
  world.update(0);
  world.addSystem(Later);
  world.update(0);
  expect(world.onError).not.toHaveBeenCalled();
});

test("a name that may be defined later is a warning, and orders that system once it is added", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const world = createWorld(system("Wave1", {}), system("Score", { after: "Wave2" }));
  world.update(0);
  expect(warn.mock.calls).toEqual([[expect.stringContaining('"Wave2"')]]);
  world.addSystem(system("Wave2", {}));
  expect(world.scheduler.listSystems().map(({ definition }) => definition.name)).toEqual(["Wave1", "Wave2", "Score"]);
});

test("a constraint across groups is reported only if the groups' order violates it", () => {
  const world = createWorld(
    system("Physics", { group: "fixedStep" }),
    system("Camera", { after: "Physics" }),
    system("Input", { before: "Physics" }),
  );
  world.onError = vi.fn();
  world.update(0);
  expect(world.onError.mock.calls.map(([error]) => error.message)).toEqual([expect.stringContaining("of Input")]);
});
