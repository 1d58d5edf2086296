import fs from "node:fs";
import { join } from "node:path";
import { World, loadWorldFile, saveWorldFile } from "godotecs";
import { afterEach, expect, it, vi } from "vitest";
import { createScratchDirectory } from "../support/scratch.ts";

afterEach(() => vi.restoreAllMocks());

/** Saves through a rename that deletes its target and then moves. The step `failingStep` fails, and in a crash all later ones. */
function saveInterrupted(path, entityCount, failingStep, isCrash) {
  const { renameSync, rmSync } = fs;
  let stepCount = 0;
  const runStep = (operation) => {
    const step = stepCount++;
    if (step === failingStep || (isCrash && step > failingStep)) throw new Error("interrupted");
    operation();
  };
  vi.spyOn(fs, "rmSync").mockImplementation((target) => runStep(() => rmSync(target)));
  vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    runStep(() => rmSync(to, { force: true }));
    runStep(() => renameSync(from, to));
  });
  const world = new World();
  world.createMany(entityCount);
  try {
    saveWorldFile(world, path);
    return true;
  } catch {
    return false;
  } finally {
    vi.restoreAllMocks();
  }
}

it.each([true, false])(
  "keeps a complete save when two saves in a row are interrupted at any step (crash: %s)",
  (isCrash) => {
    let recoveryCount = 0;
    for (let firstStep = 0; firstStep <= 4; firstStep++) {
      for (let secondStep = 0; secondStep <= 6; secondStep++) {
        const path = join(createScratchDirectory({}), "slot.save");
        saveInterrupted(path, 1, Infinity, false);
        const isFirstSaved = saveInterrupted(path, 2, firstStep, isCrash);
        const isSecondSaved = saveInterrupted(path, 3, secondStep, isCrash);
        if (!fs.existsSync(path)) recoveryCount++;
        expect(isSecondSaved ? [3] : isFirstSaved ? [2, 3] : [1, 2, 3]).toContain(loadWorldFile(path).count());
        expect(fs.existsSync(path)).toBe(true);
      }
    }
    expect(recoveryCount).toBeGreaterThan(0);
  },
);
