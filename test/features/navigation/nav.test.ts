import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as ecs from "godotecs";
import { LocalTransform, NavAgent, NavPath, NavRequest, World, pathStatus, processBudget, requestPath } from "godotecs";
import { expect, test } from "vitest";
import { NavResolver } from "../../../src/features/navigation/nav-resolver.ts";
import { RepathQueue } from "../../../src/features/navigation/repath.ts";

const straightLineQuery = new ecs.StraightLineQuery();
const createPoint = (x, y = 0, z = 0) => ({ x, y, z });
const getPathPoints = (world, entity) => [...world.buffer(entity, NavPath)].map(({ point }) => point);
const createRequests = (world, count) =>
  Array.from({ length: count }, (_, x) => world.create(LocalTransform, NavRequest({ target: createPoint(x) })));
const readEvents = (world, event) => [...world.state.events.read(event.type, "test")];

test("a success replaces the path and clears pending, up to the budget", () => {
  const world = new World();
  const entities = createRequests(world, 5);
  world.set(entities[1], LocalTransform, { pos: createPoint(7) });
  world.buffer(entities[1], NavPath).push({ point: createPoint(99) });
  expect(processBudget(world, straightLineQuery, 3)).toBe(3);
  expect(getPathPoints(world, entities[1])).toEqual([createPoint(7), createPoint(1)]);
  expect(entities.map((entity) => world.get(entity, NavRequest).pending)).toEqual([false, false, false, true, true]);
  expect([processBudget(world, straightLineQuery, 3), processBudget(world, straightLineQuery, 3)]).toEqual([2, 0]);
});

test("a failed search consumes no budget and stays pending, and the point array is reused", () => {
  const world = new World();
  const entities = createRequests(world, 6);
  const pointArrays = new Set();
  const selectiveQuery = {
    tryGetPath: (from, to, out) => pointArrays.add(out) && straightLineQuery.tryGetPath(from, to, out) && to.x > 2,
  };
  expect(processBudget(world, selectiveQuery, 2)).toBe(2);
  expect(entities.map((entity) => pathStatus(world, entity)[0]).join("")).toBe("pppccp");
  expect([
    pointArrays.size,
    getPathPoints(world, entities[3]).length,
    getPathPoints(world, entities[0]).length,
  ]).toEqual([1, 2, 0]);
});

test("processBudget returns 0 without a budget, a world, a query or requests", () => {
  const world = new World();
  expect(processBudget(world, straightLineQuery, 5)).toBe(0);
  createRequests(world, 1);
  const results = [0, -1, NaN].map((budget) => processBudget(world, straightLineQuery, budget));
  expect([...results, processBudget(null, straightLineQuery, 5), processBudget(world, null, 5)]).toEqual([
    0, 0, 0, 0, 0,
  ]);
});

test("a resolver resumes after a timeout, so failing requests starve no others", () => {
  const world = new World();
  createRequests(world, 1000);
  const queriedTargets = [];
  const resolver = new NavResolver();
  const failingQuery = { tryGetPath: (_from, to) => (queriedTargets.push(to.x), false) };
  for (let frame = 0; frame < 30; frame++)
    resolver.resolvePending(world, failingQuery, 64, () => queriedTargets.length % 70 === 0);
  expect(queriedTargets).toEqual(Array.from({ length: 2100 }, (_, index) => index % 1000));
  queriedTargets.length = 0;
  resolver.resolvePending(world, failingQuery, 64);
  expect([queriedTargets.length, new Set(queriedTargets).size]).toEqual([1000, 1000]);
});

test("a query may change the world, and never receives a NaN point", () => {
  const world = new World();
  const [invalidRequest, first, second, third] = createRequests(world, 4);
  world.set(invalidRequest, NavRequest, { target: createPoint(NaN) });
  const destroyingQuery = {
    tryGetPath(from, to, out) {
      if (to.x === 1) world.destroyMany([first, second]);
      return straightLineQuery.tryGetPath(from, to, out);
    },
  };
  expect(processBudget(world, destroyingQuery, 9)).toBe(1);
  expect([pathStatus(world, invalidRequest), pathStatus(world, third)]).toEqual(["pending", "complete"]);
});

test("resolving does not keep a disposed world alive", async () => {
  const worldReference = (() => {
    const world = new World();
    createRequests(world, 3);
    processBudget(world, straightLineQuery, 2);
    world.dispose();
    return new WeakRef(world);
  })();
  await new Promise((resolve) => setTimeout(resolve));
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  expect(worldReference.deref()).toBeUndefined();
});

function createAgentFixture(...components) {
  const world = new World();
  ecs.addBuiltins(world);
  const entity = world.create(LocalTransform, NavAgent({ speed: 60 }), ...components);
  const runSteps = (steps) => {
    for (let step = 0; step < steps; step++) world.step();
    return ecs.worldTransformOf(world, entity).pos;
  };
  return { world, entity, runSteps };
}

test("an agent follows its path at its speed, around corners, and sends NavFinished once", () => {
  const { world, entity, runSteps } = createAgentFixture();
  ecs.setPath(world, entity, [createPoint(0), createPoint(2.5), createPoint(2.5, 0, 2)]);
  expect(runSteps(3)).toEqual(createPoint(2.5, 0, 0.5));
  expect(runSteps(2)).toEqual(createPoint(2.5, 0, 2));
  expect(readEvents(world, ecs.NavFinished)).toEqual([{ entity, arrived: true }]);
  runSteps(1);
  expect([readEvents(world, ecs.NavFinished), world.get(entity, NavAgent).state]).toEqual([[], "arrived"]);
  expect(requestPath(world, entity, createPoint(2.5))).toBe(1);
  processBudget(world, straightLineQuery, 1);
  expect(runSteps(1)).toEqual(createPoint(2.5, 0, 1));
});

test("a path that does not reach its target is partial, and blocks the agent", () => {
  const { world, entity, runSteps } = createAgentFixture(NavRequest({ target: createPoint(9), requestId: 4 }));
  processBudget(world, { tryGetPath: (from, _to, out) => straightLineQuery.tryGetPath(from, createPoint(2), out) }, 1);
  expect(pathStatus(world, entity)).toBe("partial");
  expect(readEvents(world, ecs.NavPathFound)).toEqual([{ entity, requestId: 4, arrives: false }]);
  expect([runSteps(5), world.get(entity, NavAgent).state]).toEqual([createPoint(2), "blocked"]);
});

test("a child's path is in world space", () => {
  const { world, entity, runSteps } = createAgentFixture();
  const parent = world.create(LocalTransform({ pos: createPoint(5), rot: ecs.rotation2D(1), scale: 2 }));
  world.set(entity, ecs.Parent, { value: parent });
  requestPath(world, entity, createPoint(1, 2, 3));
  processBudget(world, straightLineQuery, 1);
  expect(getPathPoints(world, entity)[0]).toEqual(createPoint(5));
  expect(runSteps(9)).toEqual(createPoint(expect.closeTo(1, 4), expect.closeTo(2, 4), expect.closeTo(3, 4)));
});

test("a 2D target uses the entity's z", () => {
  const { world, entity, runSteps } = createAgentFixture();
  world.set(entity, LocalTransform, { pos: createPoint(0, 0, 7) });
  requestPath(world, entity, { x: 3, y: 0 });
  processBudget(world, straightLineQuery, 1);
  expect([runSteps(5), world.get(entity, NavAgent).state]).toEqual([createPoint(3, 0, 7), "arrived"]);
});

test("repathing is round-robin within its budget, and skips custom paths", () => {
  const world = new World();
  const entities = createRequests(world, 6);
  for (const entity of entities) world.add(entity, NavAgent);
  processBudget(world, straightLineQuery, 6);
  ecs.setPath(world, entities[2], [createPoint(9)]);
  const targets = [];
  const query = { tryGetPath: (from, to, out) => targets.push(to.x) && out.push(from, createPoint(0, 5), to) };
  const queue = new RepathQueue();
  for (let frame = 0; frame < 3; frame++) {
    queue.enqueueAgents(world);
    queue.processBudget(world, query, 2, () => false);
  }
  expect(targets).toEqual([0, 1, 3, 4, 5, 0]);
  expect(entities.map((entity) => getPathPoints(world, entity).length)).toEqual([3, 3, 1, 3, 3, 3]);
  // Six requests, and five paths that changed.
  expect(readEvents(world, ecs.NavPathFound).length).toBe(11);
});
