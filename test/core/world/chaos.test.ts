// Observers that modify the world randomly, through every API, must leave it consistent and be notified of each change
// once.
import { EcsError, NULL_ENTITY, Parent, Random, World, loadWorld, saveWorld, without } from "godotecs";
import { expect, test } from "vitest";
import { Aim, Bag, Hp, Likes, OwnedBy, Pos, Step, Tag, Team } from "../../support/components.ts";

const OBSERVED_TYPES = [Pos, Hp, Tag, Team, Bag, Aim, Parent];
const [DEAD_ENTITY, PARENT_CYCLE, DEAD_PARENT, AFTER_DESTROY, NESTED_PLAYBACK] = [
  "E010",
  "E019",
  "E020",
  "E040",
  "E042",
];

function runScenario(seed) {
  const random = new Random(seed);
  const world = new World();
  const commands = world.commandBuffer();
  const unexpectedErrors = [];
  const pickRandom = (list) => list[random.nextInt(0, list.length)];
  const pickEntity = () => pickRandom(world.entities()) ?? NULL_ENTITY;
  const pickEntry = () =>
    pickRandom([
      Pos,
      Hp,
      Tag,
      Team({ id: random.nextInt(0, 90) }),
      Bag,
      Aim({ at: pickEntity() }),
      Parent({ value: pickEntity() }),
    ]);
  const pickQuery = () => world.query(pickRandom(OBSERVED_TYPES), without(pickRandom(OBSERVED_TYPES)));
  // Each operation, with the error codes that it may raise on the world. Recording a command may raise none.
  const changes = [
    [(writer) => writer.create(pickEntry()), []],
    [(writer, e) => writer.set(e, pickEntry()), [DEAD_ENTITY, PARENT_CYCLE]],
    [(writer, e) => writer.add(e, pickEntry()), [DEAD_ENTITY, PARENT_CYCLE]],
    [(writer, e) => writer.set(e, Parent, { value: pickEntity() }), [DEAD_ENTITY, PARENT_CYCLE]],
    [(writer, e) => writer.remove(e, pickRandom(OBSERVED_TYPES)), [DEAD_ENTITY]],
    [(writer, e) => writer[pickRandom(["destroy", "destroyWithChildren"])](e), [DEAD_ENTITY]],
    [(writer, e) => writer.relate(e, pickRandom([Likes, OwnedBy]), pickEntity()), [DEAD_ENTITY]],
    [(writer, e) => world.count() < 40 && writer.instantiate(e), [DEAD_ENTITY]],
  ];
  const worldChanges = [
    [(_, e) => world.buffer(e, Step).push({ to: pickEntity(), note: `${random.nextUint()}` }), [DEAD_ENTITY]],
    [() => world.count() < 40 && world.createMany(5, pickEntry()), []],
    // An observer of an earlier row may destroy the Parent.
    [() => pickQuery().addAll(pickEntry()), [PARENT_CYCLE, DEAD_PARENT]],
    [() => pickRandom([() => pickQuery().removeAll(pickRandom(OBSERVED_TYPES)), () => pickQuery().destroyAll()])(), []],
    [() => commands.playback(), [PARENT_CYCLE, DEAD_PARENT, AFTER_DESTROY, NESTED_PLAYBACK]],
  ];
  const applyRandomChange = (entity) => {
    const operation = pickRandom([...changes, ...worldChanges]);
    const [apply, worldCodes] = operation;
    const target = changes.includes(operation) ? pickRandom([world, world, commands]) : world;
    const wasAlive = world.isAlive(entity);
    const expectedCodes = target === world ? worldCodes.filter((code) => code !== DEAD_ENTITY || !wasAlive) : [];
    try {
      apply(target, entity);
    } catch (error) {
      if (error instanceof EcsError && expectedCodes.includes(error.code)) return;
      // Not thrown, because the operation whose observer made this change could catch it.
      unexpectedErrors.push(`${apply} on ${target.constructor.name}: ${error.stack}`);
    }
  };

  let budget = 0;
  const mutatingObserver = (entity) => budget-- > 0 && applyRandomChange(pickRandom([entity, entity, pickEntity()]));
  const entitiesByType = new Map(OBSERVED_TYPES.map((C) => [C, new Set()]));
  for (const [C, trackedEntities] of entitiesByType) {
    for (const hook of ["onAdd", "onSet", "onRemove"]) if (random.nextInt(0, 2) === 0) world[hook](C, mutatingObserver);
    world.onAdd(C, (entity) => trackedEntities.add(entity));
    world.onRemove(C, (entity) => (world.get(entity, C), trackedEntities.delete(entity)));
  }

  for (let step = 0; step < 150; step++) {
    budget = 6;
    applyRandomChange(pickEntity());
    expect(unexpectedErrors, `seed ${seed}, step ${step}`).toEqual([]);
    const live = world.entities();
    const listInIndexOrder = (list) => live.filter((entity) => list.has(entity));
    for (const [C, trackedEntities] of entitiesByType) {
      const actual = live.filter((entity) => world.has(entity, C));
      expect(
        [trackedEntities.size, listInIndexOrder(trackedEntities)],
        `${C.name}, seed ${seed}, step ${step}`,
      ).toEqual([actual.length, actual]);
    }
    const parents = live.flatMap((entity) => world.children(entity).map((child) => [child, entity]));
    const parentComponents = live.flatMap((child) =>
      world.tryGet(child, Parent)?.value ? [[child, world.get(child, Parent).value]] : [],
    );
    expect(new Map(parents)).toEqual(new Map(parentComponents));
    const relatedEntities = live.flatMap((entity) =>
      [Likes, OwnedBy].flatMap((R) => [...world.targets(entity, R), ...world.sources(R, entity)]),
    );
    expect([live.length, relatedEntities.every((entity) => world.isAlive(entity))]).toEqual([world.count(), true]);
  }
  commands.clear();
  const loaded = loadWorld(saveWorld(world));
  expect(loaded.checksum()).toBe(world.checksum());
  for (const each of [world, loaded]) each.dispose();
}

test("observers that modify the world leave it consistent, and an index that they maintain stays correct", () => {
  for (let seed = 1; seed <= Number(process.env.MODEL_RUNS ?? 10); seed++) runScenario(seed);
});
