import { DestroyTag, DisabledTag, EntityDied, Health, Prefab, addBuiltins, system } from "godotecs";
import { describe, expect, test } from "vitest";
import { createStandardWorld } from "../../support/standard-world.ts";
import { createTestWorld } from "../../support/world.ts";

const STEP = 1 / 60;
const GROUPS = ["initialization", "fixedStep", "variable", "presentation"];

test.each(GROUPS.flatMap((group) => [20, 60, 144, 500].map((fps) => [group, fps])))(
  "a reader in %s finds every dying entity alive at %i frames a second",
  (group, fps) => {
    const world = createTestWorld();
    addBuiltins(world);
    const wasAlive = [];
    const onUpdate = (state) => {
      for (const { entity } of state.read(EntityDied)) wasAlive.push(world.isAlive(entity));
    };
    world.addSystem(system("Reader", { group, onUpdate }));
    for (let frame = 0; frame < 60; frame++) {
      if (frame < 30) world.create(Health({ value: 0 }));
      world.update(1 / fps);
    }
    expect(wasAlive).toEqual(Array(30).fill(true));
    expect(world.count()).toBe(0);
  },
);

test("a reader that has stopped reading delays destruction by one step at most", () => {
  const world = createTestWorld();
  addBuiltins(world);
  world.addSystem(system("Reader", { onUpdate: (state) => void (state.tick === 1 && [...state.read(EntityDied)]) }));
  world.update(1 / 60);
  const entity = world.create(Health({ value: 0 }));
  for (let frame = 0; frame < 3; frame++) world.update(1 / 60);
  expect(world.isAlive(entity)).toBe(false);
});

test("DestroyTag destroys by the end of the frame, or of a step; disabled entities too, but no prefab", () => {
  const world = createStandardWorld();
  const marked = [world.create(DestroyTag), world.create(DestroyTag, DisabledTag)];
  const prefab = world.create(DestroyTag, Prefab);
  world.update(0);
  marked.push(world.create(DestroyTag));
  expect(world.count()).toBe(2);
  world.step();
  expect(world.entities()).toEqual([prefab]);
});

describe("Health reaching zero", () => {
  function createDeathRecorder() {
    const deaths = [];
    const onUpdate = (state) => deaths.push(...Array.from(state.read(EntityDied), ({ entity }) => entity));
    return { deaths, world: createStandardWorld(system("Listen", { group: "presentation", onUpdate })) };
  }

  test("sends EntityDied once, and the entity stays alive until the next frame", () => {
    const { world, deaths } = createDeathRecorder();
    const [victim, survivor] = world.createMany(2, Health);
    world.update(STEP);
    world.set(victim, Health, { value: 0 });
    world.update(3 * STEP);
    expect([deaths, world.isAlive(victim)]).toEqual([[victim], true]);
    world.update(STEP);
    expect([deaths, world.entities()]).toEqual([[victim], [survivor]]);
  });

  test("is deferred while the entity is disabled", () => {
    const { world, deaths } = createDeathRecorder();
    const disabledEntity = world.create(Health({ value: 0 }), DisabledTag);
    world.update(STEP);
    expect(deaths).toEqual([]);
    world.setEnabled(disabledEntity, DisabledTag, false);
    world.update(STEP);
    expect(deaths).toEqual([disabledEntity]);
  });

  test("does not destroy an entity that is healed in time, which can then die again", () => {
    const { world, deaths } = createDeathRecorder();
    const hero = world.create(Health({ value: -5 }));
    world.update(0);
    world.set(hero, Health, { value: 10 });
    world.update(0);
    world.set(hero, Health, { value: 0 });
    world.update(0);
    expect(deaths).toEqual([hero, hero]);
  });
});
