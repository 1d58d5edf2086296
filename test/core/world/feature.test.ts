import { World, component, field, hotReload, loadWorld, saveWorld, saveWorldJson, system } from "godotecs";
import { describe, expect, test } from "vitest";
import { type Feature, addFeature } from "../../../src/core/world/feature.ts";
import { createTestWorld, expectErrorCode } from "../../support/world.ts";

class ScorePart {
  scores = [];
  disposeCount = 0;

  clearContents() {
    this.scores = [];
  }
  copyState() {
    return [...this.scores];
  }
  restoreState(copy) {
    this.scores = [...copy];
  }
  updateHash(hasher) {
    for (const score of this.scores) hasher.addNumber(score);
  }
  captureImage() {
    return this.scores.length > 0 ? [...this.scores] : undefined;
  }
  prepareLoad(image) {
    if (!image.every((score) => score >= 0)) throw new Error("A score is negative");
    return () => this.restoreState(image);
  }
  dispose() {
    this.disposeCount++;
  }
}

const scoring: Feature<ScorePart> = {
  name: "test.scoring",
  systems: [system("test.Score", { onUpdate: ({ world }) => void getScores(world).push(1) })],
  createPart: () => new ScorePart(),
};
const bonuses: Feature<ScorePart> = { name: "test.bonuses", createPart: () => new ScorePart() };

function getScores(world, feature = scoring) {
  return world.state.getPart(feature).scores;
}

function createScoredWorld(...scores) {
  const world = createTestWorld();
  getScores(world).push(...scores);
  return world;
}

test("addFeature adds the systems and the part once", () => {
  const world = createTestWorld();
  addFeature(world, scoring);
  addFeature(world, scoring);
  world.update(0);
  expect(getScores(world)).toEqual([1]);
});

test("a snapshot restores a part, repeatedly and into another world", () => {
  const world = createScoredWorld(3, 4);
  const snapshot = world.snapshot();
  for (const target of [world, world, createTestWorld()]) {
    target.restore(snapshot);
    expect(getScores(target)).toEqual([3, 4]);
    getScores(target).push(5);
  }
});

test("a snapshot that predates a part clears it, and can be reused for any set of parts", () => {
  const world = createScoredWorld(3);
  const snapshot = world.snapshot();
  getScores(world, bonuses).push(7);
  world.restore(snapshot);
  expect([getScores(world), getScores(world, bonuses)]).toEqual([[3], []]);

  getScores(world, bonuses).push(8);
  const other = createTestWorld();
  other.restore(world.snapshot(snapshot));
  expect([getScores(other), getScores(other, bonuses)]).toEqual([[3], [8]]);
  other.restore(createTestWorld().snapshot(snapshot));
  expect([getScores(other), getScores(other, bonuses)]).toEqual([[], []]);
});

test("the checksum covers a part's state, and not the order in which parts were created", () => {
  expect(createScoredWorld(1).checksum()).not.toBe(createScoredWorld(2).checksum());
  const [first, second] = [createScoredWorld(1), createTestWorld()];
  getScores(first, bonuses).push(2);
  getScores(second, bonuses).push(2);
  getScores(second).push(1);
  expect(second.checksum()).toBe(first.checksum());
});

test("an empty part changes neither the checksum nor the save", () => {
  const [withPart, withoutPart] = [createScoredWorld(), createTestWorld()];
  expect(withPart.checksum()).toBe(withoutPart.checksum());
  expect(saveWorld(withPart)).toEqual(saveWorld(withoutPart));
});

describe.each([saveWorld, saveWorldJson])("$name", (save) => {
  test("loading replaces a part's state", () => {
    const [source, target] = [createScoredWorld(3, 4), createScoredWorld(9)];
    getScores(target, bonuses).push(9);
    loadWorld(save(source), target);
    expect([getScores(target), getScores(target, bonuses)]).toEqual([[3, 4], []]);
    expect(target.checksum()).toBe(source.checksum());
  });

  test("a world without the part keeps its data through snapshots and saves until it creates the part", () => {
    const source = createScoredWorld(3, 4);
    const target = loadWorld(save(source), createTestWorld());
    const snapshot = target.snapshot();
    expect(save(target)).toEqual(save(source));
    expect(getScores(target)).toEqual([3, 4]);
    getScores(target).push(5);
    target.restore(snapshot);
    expect(getScores(target)).toEqual([3, 4]);
    expect(target.checksum()).toBe(source.checksum());
  });

  test("data that a part rejects changes nothing", () => {
    const target = createScoredWorld(9);
    const entity = target.create();
    expectErrorCode(() => loadWorld(save(createScoredWorld(-1)), target), "E402");
    expect([getScores(target), target.isAlive(entity)]).toEqual([[9], true]);
  });
});

test("a hot reload keeps a part's state, and discards what start-up code does to it", () => {
  const startGame = (fields) =>
    hotReload(() => {
      const world = new World({ name: "reloaded" });
      world.create(component("test.Reloaded", fields));
      getScores(world).push(1);
      return world;
    });
  const world = startGame({ a: field.f32() });
  getScores(world).push(2);
  expect(startGame({ a: field.f32(), b: field.f32() })).toBe(world);
  expect(getScores(world)).toEqual([1, 2]);
  world.dispose();
});

test("disposing a world disposes its parts once", () => {
  const world = createScoredWorld(1);
  const part = world.state.getPart(scoring);
  world.dispose();
  // The finalizer calls this again after the world is collected.
  world.state.dispose();
  expect(part.disposeCount).toBe(1);
});

test("a second feature with the same name is rejected before it adds anything", () => {
  const world = createScoredWorld(1);
  const systems = [system("test.Duplicate", { onUpdate() {} })];
  expectErrorCode(() => addFeature(world, { name: scoring.name, systems }), "E002");
  expectErrorCode(() => world.state.getPart({ ...scoring }), "E002");
  expectErrorCode(() => world.state.getPart({ ...scoring, name: "core.events" }), "E002");
  expect([world.scheduler.findRunner("test.Duplicate"), getScores(world)]).toEqual([undefined, [1]]);
});
