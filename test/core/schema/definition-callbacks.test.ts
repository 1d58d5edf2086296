import { World, component, field, hotReload, loadWorld, objectComponent, saveWorld } from "godotecs";
import { describe, expect, test } from "vitest";
import { Pos } from "../../support/components.ts";
import { createTestWorld } from "../../support/world.ts";

let typeCount = 0;

describe.each([
  ["a load", (world, save) => loadWorld(save, world)],
  ["a restore", (world, _save, snapshot) => world.restore(snapshot)],
  ["dispose", (world) => world.dispose()],
])("%s", (_label, replaceContents) => {
  function createFixture() {
    const world = createTestWorld();
    const [save, snapshot] = [saveWorld(world), world.snapshot()];
    const entity = world.create(Pos({ x: 7 }));
    return { world, entity, replace: () => replaceContents(world, save, snapshot) };
  }

  test.each([
    ["factory", (world, entity, Type) => world.add(world.create(), Type)],
    ["clone", (world, entity) => world.instantiate(entity)],
    ["save", (world) => saveWorld(world)],
    ["load", (world) => loadWorld(saveWorld(world), world)],
  ])("is rejected in the %s of an object component", (callbackName, runOperation) => {
    const { world, entity, replace } = createFixture();
    let activeName = "";
    const createCallback = (name) => () => {
      if (name === activeName) replace();
      return {};
    };
    const Type = objectComponent(`callbacks.Type${typeCount++}`, createCallback("factory"), {
      clone: createCallback("clone"),
      save: createCallback("save"),
      load: createCallback("load"),
    });
    world.add(entity, Type);
    activeName = callbackName;
    expect(() => runOperation(world, entity, Type)).toThrow("was called from");
    expect(world.get(entity, Pos).x).toBe(7);
    activeName = "";
    expect(replace).not.toThrow();
  });

  test("is rejected in migrate", () => {
    const { world, entity, replace } = createFixture();
    const name = `callbacks.Type${typeCount++}`;
    const define = (options) => hotReload(() => component(name, { value: field.i32() }, options));
    world.add(entity, define({}));
    expect(() => define({ version: 2, migrate: () => void replace() })).toThrow("was called from");
    expect(world.get(entity, Pos).x).toBe(7);
  });
});

test("a callback may restore and dispose of a world that it creates", () => {
  const Type = objectComponent("callbacks.Preview", () => {
    const preview = new World();
    preview.restore(preview.snapshot());
    preview.dispose();
    return { isDisposed: preview.isDisposed };
  });
  const world = createTestWorld();
  expect(world.get(world.create(Type), Type).isDisposed).toBe(true);
});
