import assert from "node:assert/strict";
import { findExportTemplates, findGodot } from "../../../scripts/setup/godot.ts";
import { ROOT } from "../../../scripts/setup/paths.ts";
import type { Suite } from "../../harness/types.ts";

const params = { root: ROOT, godot: await findGodot(), template: (await findExportTemplates()).release };
const createCase = (name: string, entry: string, expected: string, extraParams: Partial<ShippingParams> = {}) => ({
  name,
  entry,
  params: { ...params, expected, ...extraParams },
});

export interface ShippingParams {
  root: string;
  godot: string;
  template: string;
  /** Text that the output must contain. */
  expected: string;
  /** The program of a Node case. */
  source?: string;
  /** The source files of the game. */
  files?: number;
}

export default {
  title: "Starting, building and shipping",
  description:
    "Whole commands, from the start of the process to its end, in a project made by `godotecs init`. Each file of a " +
    "game has a component, a job and a system with a loop. Games run headless for one frame. An export, with its first import, and packaging are timed once.",
  order: 40,
  unit: "ms",
  transpose: true,
  cases: [
    createCase("Node: an empty program", "node", "0", { source: "console.log(0)" }),
    createCase("Node: import, and update a world with the standard systems", "node", "1", {
      source: `import { World, LocalTransform, Velocity, addBuiltins } from "godotecs";
        const world = new World();
        addBuiltins(world);
        world.create(LocalTransform, Velocity);
        world.update(1 / 60);
        console.log(world.count());`,
    }),
    createCase("Godot: start without the add-on", "startBare", "Godot Engine"),
    createCase("Godot: start a game of 1 file", "start", "1 entities", { files: 1 }),
    createCase("Godot: start a game of 200 files", "start", "200 entities", { files: 200 }),
    createCase("Godot: start the exported game of 1 file", "startExported", "1 entities", { files: 1 }),
    createCase("godotecs build: 1 file", "build", "Built", { files: 1 }),
    createCase("godotecs build: 200 files", "build", "Built", { files: 200 }),
    createCase("Export without the add-on", "exportBare", "game.pck"),
    createCase("Export a game of 1 file", "exportGame", "libgodotecs.so", { files: 1 }),
    createCase("npm run package", "pack", "portable.zip"),
  ],
  contenders: [{ name: "GodotECS", file: "commands.ts" }],
  check: (result, { expected }) => assert.ok(result.includes(expected), `"${expected}" is not in: ${result}`),
} satisfies Suite<ShippingParams, string>;
