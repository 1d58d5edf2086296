import {
  Health,
  NULL_ENTITY,
  PlayerHit,
  SignalQueues,
  World,
  addBuiltins,
  configureThreads,
  event,
  field,
  job,
  send,
} from "godotecs";
import { expect, onTestFinished, test } from "vitest";
import { THREADED, waitForWorkers } from "../../jobs/threads/support.ts";

const Boom = event("signals.Boom", { power: field.i32() });

function createFixture(onSignal = () => {}) {
  const world = new World();
  const queues = new SignalQueues(world, new Set([Boom.name]));
  const drain = () => {
    const log = [];
    const record = (...entry) => (log.push(entry), onSignal());
    const target = {
      death: (entity) => record("death", entity),
      hit: (damage) => record("hit", damage),
      event: (type, values) => record(type.name, values),
    };
    expect(queues.emitPending(target)).toBe(log.length);
    return log;
  };
  return { world, queues, drain };
}

test("deaths come first, then hits, then events; the null entity is ignored", () => {
  const { world, queues, drain } = createFixture();
  const entity = world.create();
  world.send(Boom, { power: 3 });
  queues.enqueueHit(2);
  world.send(PlayerHit, { damage: 4 });
  queues.enqueueDeath(NULL_ENTITY);
  queues.enqueueDeath(entity);
  expect([queues.pendingDeaths, queues.pendingHits]).toEqual([1, 2]);
  expect(drain()).toEqual([
    ["death", entity],
    ["hit", 2],
    ["hit", 4],
    ["signals.Boom", { power: 3 }],
  ]);
  expect([queues.emittedDeaths, queues.emittedHits, drain()]).toEqual([[entity], [2, 4], []]);
});

test("on overflow the oldest entries are dropped and counted, and the history is bounded", () => {
  const { world, queues, drain } = createFixture();
  const entities = world.createMany(5000);
  entities.forEach((entity, n) => (queues.enqueueDeath(entity), queues.enqueueHit(n)));
  expect([queues.pendingDeaths, queues.droppedDeaths, queues.droppedHits]).toEqual([4096, 904, 904]);
  expect(drain()[0]).toEqual(["death", entities[904]]);
  queues.enqueueHit(-1);
  drain();
  expect(queues.emittedDeaths).toEqual(entities.slice(904));
  expect([queues.emittedHits.length, queues.emittedHits[0], queues.emittedHits.at(-1)]).toEqual([4096, 905, -1]);
});

test("entries that a handler enqueues are deferred to the next drain", () => {
  const { world, queues, drain } = createFixture(() => {
    queues.enqueueHit(9);
    expect(drain()).toEqual([]);
  });
  queues.enqueueDeath(world.create());
  expect(drain()).toHaveLength(1);
  expect(drain()).toEqual([["hit", 9]]);
});

test("Health at zero is one death, however many updates pass before the drain", () => {
  const { world, drain } = createFixture();
  addBuiltins(world);
  const entity = world.create(Health({ value: 0 }));
  for (let frame = 0; frame < 10; frame++) world.update(1 / 60);
  expect(drain()).toEqual([["death", entity]]);
});

test("a parallel job enqueues through events, in the order of its rows", () => {
  const { world, drain } = createFixture();
  const damages = Array.from({ length: 3000 }, (_, n) => n);
  for (const value of damages) world.create(Health({ value }));
  const sendHits = job((health) => send(PlayerHit, { damage: health.value }));
  configureThreads({ count: 2 });
  onTestFinished(() => configureThreads({ count: 1 }));
  waitForWorkers(world.query(Health).schedule(THREADED, sendHits)).complete();
  expect(drain().map(([, damage]) => damage)).toEqual(damages);
});

test("subscribing does not change the checksum, and a restore discards pending signals", () => {
  const { world, queues, drain } = createFixture();
  const referenceWorld = new World();
  const snapshot = world.snapshot();
  for (const target of [world, referenceWorld]) target.send(PlayerHit, { damage: 1 });
  drain();
  expect(world.checksum()).toBe(referenceWorld.checksum());
  queues.enqueueHit(1);
  world.restore(snapshot);
  expect(drain()).toEqual([]);
});

test("closing stops a drain in progress, and invalid input queues nothing", () => {
  const { world, queues, drain } = createFixture(() => queues.close());
  expect(() => queues.enqueueHit(NaN)).toThrow("damage");
  expect(() => queues.enqueueDeath(5)).toThrow("entity");
  for (const damage of [1, 2]) queues.enqueueHit(damage);
  expect(drain()).toEqual([["hit", 1]]);
  world.send(PlayerHit);
  expect(queues.pendingHits).toBe(0);
});
