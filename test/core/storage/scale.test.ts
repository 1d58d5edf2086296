import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Name, Parent, World, arenaUsage, component, field, related, shared, write } from "godotecs";
import { expect, test } from "vitest";
import { heap } from "../../../src/core/storage/arena.ts";
import { Bag, Hp, Likes, OwnedBy, Pos, Step, Tag, Team } from "../../support/components.ts";
import { expectErrorCode, createTestWorld } from "../../support/world.ts";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

test("views and cursors stay valid while the arena grows", () => {
  const world = createTestWorld();
  const entity = world.create(Pos({ x: 1 }));
  const lane = world.archetypeOf(entity).chunks[0].write(Pos).x;
  const bytesBefore = heap.u8.length;
  world.query(write(Pos)).forEach((pos) => {
    createTestWorld().createMany(bytesBefore / 8, Pos);
    pos.y = 7;
  });
  expect(heap.u8.length).toBeGreaterThan(bytesBefore);
  lane[0] += 1;
  expect(world.get(entity, Pos)).toEqual({ x: 2, y: 7 });
  world.set(entity, Pos, { x: 3 });
  expect(lane[0]).toBe(3);
});

test("a world supports thousands of component types and archetypes", () => {
  const types = Array.from({ length: 4200 }, (_, i) => component(`Many${i}`, { value: field.i32(i) }));
  const getSecondType = (i) => types[(i + 2048) % types.length];
  const world = createTestWorld();
  const entities = types.map((type) => world.create(Pos, type));
  entities.forEach((entity, i) => world.add(entity, getSecondType(i)));
  expect(entities.map((entity, i) => world.get(entity, types[i]).value)).toEqual(types.map((_, i) => i));
  expect([world.query(Pos).count(), world.query(types[4100]).count()]).toEqual([4200, 2]);
  expect(world.archetypes().length).toBeGreaterThan(8000);
});

test("worlds share no state, and release their memory on disposal", () => {
  const bytesBefore = arenaUsage().usedBytes;
  const worlds = Array.from({ length: 2000 }, () => new World());
  const entities = worlds.map((world, x) => world.create(Pos({ x }), Name({ value: `w${x}` })));
  worlds.forEach((world, i) => world.buffer(entities[i], Step).push());
  for (const world of worlds) world.query(write(Pos)).forEach((pos) => pos.x++);
  expect(worlds.map((world, i) => world.get(entities[i], Pos).x + world.get(entities[i], Name).value)).toEqual(
    worlds.map((_, x) => `${x + 1}w${x}`),
  );
  for (const world of worlds) world.dispose();
  expect(arenaUsage().usedBytes).toBe(bytesBefore);
});

test("an unreferenced world releases its memory, unless one of its queries is referenced", async () => {
  const bytesBefore = arenaUsage().usedBytes;
  const createPopulatedQuery = (count) => {
    const world = new World();
    world.createMany(count, Pos);
    return world.query(Pos);
  };
  const retainedQuery = createPopulatedQuery(1);
  createPopulatedQuery(100_000);
  await expect.poll(() => (collect(), arenaUsage().usedBytes - bytesBefore), { timeout: 30_000 }).toBeLessThan(100_000);
  expect(retainedQuery.entities()).toHaveLength(1);
});

test("a hierarchy and a chain of cascading relations can be 100,000 levels deep", () => {
  const world = createTestWorld();
  const chain = world.createMany(100_000);
  for (let i = 1; i < chain.length; i++) world.set(chain[i], Parent, { value: chain[i - 1] });
  expectErrorCode(() => world.set(chain[0], Parent, { value: chain.at(-1) }), "E019");
  const copy = world.instantiate(chain[0]);
  expect(world.count()).toBe(200_000);
  world.destroyWithChildren(copy);
  for (let i = 1; i < chain.length; i++) world.relate(chain[i], OwnedBy, chain[i - 1]);
  world.destroy(chain[0]);
  expect(world.count()).toBe(0);
});

test("memory stays flat under steady churn", () => {
  const world = createTestWorld();
  const commands = world.commandBuffer();
  let serial = 0;
  const runChurn = (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const boss = world.create(Bag, Team({ id: serial }));
      for (let i = 0; i < 20; i++) {
        const minion = commands.create(Pos, Hp, Name({ value: `minion ${serial++}` }), Parent({ value: boss }));
        commands.append(minion, Step, { note: `step ${serial}` });
        commands.relate(minion, Likes, boss);
      }
      commands.playback();
      world.query(related(Likes, boss)).addAll(Tag);
      world.query(shared(Team, world.get(boss, Team))).forEach(() => {});
      world.destroyWithChildren(boss);
      world.update(1 / 60);
    }
    collect();
    return { arena: arenaUsage().carvedBytes, heap: process.memoryUsage().heapUsed };
  };
  const usageAfterWarmUp = runChurn(1500);
  const finalUsage = runChurn(6000);
  expect(finalUsage.arena).toBe(usageAfterWarmUp.arena);
  expect(finalUsage.heap - usageAfterWarmUp.heap).toBeLessThan(2_000_000);
});

test("a world holds 16,777,215 entities and rejects one more", () => {
  const world = createTestWorld();
  for (let remaining = 2 ** 24 - 1; remaining > 0; remaining -= 2 ** 20) world.createMany(Math.min(remaining, 2 ** 20));
  expectErrorCode(() => world.create(), "E013");
  expectErrorCode(() => world.commandBuffer().create(), "E013");
  world.destroy(2 ** 24 + 5);
  expect([world.isAlive(world.create(Pos)), world.count()]).toEqual([true, 2 ** 24 - 1]);
});

test("running out of memory throws, and leaves the world consistent", () => {
  const Heavy = component("Heavy", { data: field.array(field.f64(), 100) });
  const world = createTestWorld();
  const entities = world.createMany(3_000_000, Tag);
  expectErrorCode(() => world.createMany(3_000_000, Heavy), "E014", "2 GiB");
  expectErrorCode(() => world.query(Tag).addAll(Heavy), "E014");
  expect([world.count(), world.query(Heavy).count()]).toEqual([3_000_000, 0]);
  world.add(entities[0], Heavy);
  expect(world.query(Heavy).single()).toBe(entities[0]);
});
