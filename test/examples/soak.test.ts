// For a long run: GODOTECS_SOAK_TICKS=1000000 GODOTECS_SOAK_SCENES=1000 npm test -- soak
import { join } from "node:path";
import { expect, test } from "vitest";
import { FIXTURE_DIRECTORY, createHordeProject, playHorde } from "./horde.ts";

const { GODOTECS_SOAK_TICKS: TICKS = "10000", GODOTECS_SOAK_SCENES: SCENES = "30" } = process.env;
const TIMEOUT_SECONDS = 240 + Number(TICKS) / 200 + Number(SCENES) * 2;
const MB = 2 ** 20;
/** The allowed variation from game state and JIT compilation, independent of the run's length. */
const TOLERANCES = { native: 16 * MB, heap: 2 * MB, arrays: MB, arena: MB / 2, engine: MB, objects: 64, worlds: 0 };

test(
  "memory does not grow over a long game and many scene changes",
  { timeout: TIMEOUT_SECONDS * 1000 + 60_000 },
  async () => {
    const project = await createHordeProject(join(FIXTURE_DIRECTORY, "soak.ts"));
    const args = ["--fixed-fps", "15", "--", "--play", "--ghouls", "100"];
    const { samples, errors } = await playHorde(project, "soak", args, {
      env: { TICKS, SCENES },
      timeout: TIMEOUT_SECONDS,
    });
    expect(errors).toEqual([]);
    if (process.env.GODOTECS_SOAK_TICKS) for (const table of Object.values(samples)) console.table(table);
    expect(samples.ticks.at(-1).progress).toBeGreaterThanOrEqual(Number(TICKS));
    expect(samples.ticks.some(({ kills }) => kills > 50)).toBe(true);

    for (const [phase, rows] of Object.entries(samples)) {
      for (const [metric, tolerance] of Object.entries(TOLERANCES)) {
        const getMinimum = (from, to) => Math.min(...rows.slice(from, to).map((row) => row[metric]));
        expect(getMinimum(7, 10) - getMinimum(2, 5), `${metric} over ${phase}`).toBeLessThanOrEqual(tolerance);
      }
    }
  },
);
