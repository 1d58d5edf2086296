import * as ecs from "godotecs";
import { describe, expect, test } from "vitest";
import { createStandardWorld } from "../../support/standard-world.ts";

const { LocalTransform, Parent, PrevTransform, Velocity, system } = ecs;
const STEP = 1 / 60;

test("a world above the threading threshold updates LocalTransform and PrevTransform of every entity", () => {
  ecs.configureThreads({ count: 2 });
  const world = createStandardWorld();
  world.createMany(500_000, LocalTransform, PrevTransform, Velocity({ value: { x: 60 } }));
  for (let frame = 0; frame < 3; frame++) world.update(STEP);
  let correctCount = 0;
  world.query(LocalTransform, PrevTransform).forEach((current, previous) => {
    if (current.pos.x === 3 && previous.pos.x === 2) correctCount++;
  });
  world.dispose();
  ecs.configureThreads({ count: 1 });
  expect(correctCount).toBe(500_000);
});

describe("PrevTransform", () => {
  test("is the world transform from before the step, even of a system that was added earlier", () => {
    const moveUp = (state) => state.query(ecs.write(LocalTransform), ecs.without(Parent)).forEach((t) => t.pos.y++);
    const world = createStandardWorld(system("Rise", { group: "fixedStep", onUpdate: moveUp }));
    const root = world.create(LocalTransform({ pos: { y: 5 } }), PrevTransform);
    const child = world.create(LocalTransform({ pos: { y: 10 } }), PrevTransform, Parent({ value: root }));
    world.update(STEP);
    expect([root, child].map((entity) => world.get(entity, PrevTransform).pos.y)).toEqual([5, 15]);
    world.update(2 * STEP);
    expect([root, child].map((entity) => world.get(entity, PrevTransform).pos.y)).toEqual([7, 17]);
  });

  test("is cleared by a teleport, for descendants too, until the next step", () => {
    const world = createStandardWorld();
    const root = world.create(LocalTransform, PrevTransform);
    const child = world.create(LocalTransform, PrevTransform, Parent({ value: root }));
    world.update(STEP);
    ecs.teleport(world, root, { pos: { x: 100 } });
    expect([root, child].map((entity) => world.get(entity, PrevTransform).scale)).toEqual([0, 0]);
    world.update(STEP);
    expect(world.get(child, PrevTransform)).toMatchObject({ pos: { x: 100 }, scale: 1 });
  });
});
