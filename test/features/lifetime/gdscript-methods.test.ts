import { Health } from "godotecs";
import { expect, test } from "vitest";
import { flushDeferred } from "../../../src/runtime/deferred.ts";
import { createFacade } from "../../gdscript/facade.ts";

test("a flush that throws loses no queued kill", () => {
  const { world, ecs } = createFacade();
  ecs.kill(ecs.spawn({ Health: {} }));
  expect(() => world.query(Health).forEach(() => ecs.flushKills())).toThrow("E012");
  expect([ecs.flushKills(), world.count()]).toEqual([1, 0]);
});

test("a kill does not affect the entity that has reused the index", () => {
  const { ecs } = createFacade();
  const first = ecs.spawn({});
  ecs.kill(first);
  ecs.destroy(first);
  const second = ecs.spawn({});
  expect([ecs.flushKills(), ecs.isAlive(second)]).toEqual([0, true]);
});

test("a kill from an observer is deferred to the next flush", () => {
  const { ecs } = createFacade();
  const [first, second] = ecs.spawnMany(2, { Health: {} });
  ecs.onRemove("Health", () => ecs.kill(second));
  ecs.kill(first);
  expect([ecs.flushKills(), ecs.flushKills(), ecs.flushKills()]).toEqual([1, 1, 0]);
});

test("a restore discards queued kills and commands", () => {
  const { world, ecs } = createFacade();
  const entity = ecs.spawn({});
  const [snapshot, checksum] = [world.snapshot(), world.checksum()];
  ecs.kill(entity);
  ecs._commands()("spawn", {});
  world.restore(snapshot);
  flushDeferred(world);
  expect([ecs.isAlive(entity), world.count(), world.checksum()]).toEqual([true, 1, checksum]);
});
