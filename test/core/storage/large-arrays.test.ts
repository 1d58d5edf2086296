// Components with more lanes than are unrolled behave as small ones do, and their generated code stays small.
import { component, field } from "godotecs";
import { describe, expect, test, vi } from "vitest";
import { createTestWorld } from "../../support/world.ts";

const Marker = component("largeArrays.Marker");
const Weight = component("largeArrays.Weight", { value: field.f64() });

describe.each([3, 300, 1100])("with arrays of %i elements", (length) => {
  const Grid = component(`largeArrays.Grid${length}`, {
    cells: field.array(field.u8(7), length),
    heights: field.array(field.f32(), length),
    corners: field.array(field.vec2(), 2),
    label: field.string("none"),
    isOpen: field.bool(true),
    origin: field.vec2(),
  });
  const createList = (getElement) => Array.from({ length }, (_, index) => getElement(index));
  const defaults = {
    cells: createList(() => 7),
    heights: createList(() => 0),
    corners: [
      { x: 0, y: 0 },
      { x: 0, y: 0 },
    ],
    label: "none",
    isOpen: true,
    origin: { x: 0, y: 0 },
  };
  const createValues = (seed) => ({
    cells: createList((index) => (index + seed) & 255),
    heights: createList((index) => index / 2 + seed),
    corners: [
      { x: 1, y: 2 },
      { x: 3, y: seed },
    ],
    label: `grid ${seed}`,
    isOpen: false,
    origin: { x: seed, y: 1 },
  });

  test("values survive creation, archetype moves and the removal of other rows", () => {
    const world = createTestWorld();
    const entities = [0, 1, 2, 3].map((seed) => world.create(Grid(createValues(seed))));
    world.add(entities[1], Weight({ value: 2 }));
    world.add(entities[1], Marker);
    world.destroy(entities[0]);
    for (const seed of [1, 2, 3]) expect(world.get(entities[seed], Grid)).toEqual(createValues(seed));
    expect(world.get(world.create(Grid), Grid)).toEqual(defaults);
  });

  test.each(["world", "commands"])("partial values from the %s change only their lanes", (route) => {
    const world = createTestWorld();
    const commands = world.commandBuffer();
    const writer = { world, commands }[route];
    const entity = world.create(Weight);
    writer.add(entity, Grid({ cells: [1], label: "first" }));
    writer.set(entity, Grid, { origin: { y: 5 }, isOpen: false });
    commands.playback();
    const cells = defaults.cells.with(0, 1);
    expect(world.get(entity, Grid)).toEqual({
      ...defaults,
      cells,
      label: "first",
      isOpen: false,
      origin: { x: 0, y: 5 },
    });
  });

  test.each([
    [{ label: "changed", cells: [0, 256] }, /^E007.*cells\.1/],
    [{ cells: [...defaults.cells, 0] }, /^E007.*at most/],
    [{ origin: null }, /^E007.*origin/],
    [{ origin: { z: 1 } }, /^E006.*"z"/],
  ])("invalid values are rejected and change nothing (case %#)", (values, message) => {
    const world = createTestWorld();
    const entity = world.create(Grid);
    expect(() => world.set(entity, Grid, values)).toThrow(message);
    expect(() => world.create(Grid(values))).toThrow(message);
    expect([world.count(), world.get(entity, Grid)]).toEqual([1, defaults]);
  });
});

test("the code generated for a 15,000-element array is under 20 KB", () => {
  const Map = component("largeArrays.Map", { cells: field.array(field.u8(), 15_000) });
  const world = createTestWorld();
  const constructor = vi.spyOn(globalThis, "Function");
  const entity = world.create(Map({ cells: [1] }));
  world.set(entity, Map, { cells: [2] });
  world.add(entity, Marker);
  const { cells } = world.get(entity, Map);
  world.destroy(entity);
  const codeLength = constructor.mock.calls.flat().join("").length;
  constructor.mockRestore();
  expect(cells[0]).toBe(2);
  expect(codeLength).toBeGreaterThan(0);
  expect(codeLength).toBeLessThan(20_000);
});
