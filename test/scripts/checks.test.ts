import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createScratchDirectory } from "../support/scratch.ts";

const check = (name: string, path: string) => execa("node", [`scripts/checks/${name}.ts`, path], { reject: false });

test("the import check reports upward imports, type imports included, cycles and import-time effects", async () => {
  const directory = createScratchDirectory({
    "src/core/storage/chunk.ts": 'import type { T } from "../world/world.ts"; export const value: number = 1;',
    "src/core/world/world.ts": 'import "../systems/system.ts"; export type T = 1;',
    "src/core/systems/system.ts": 'import type { T } from "../world/world.ts"; import "../storage/chunk.ts";',
    "src/core/schema/upward.ts": 'class A<T> { private b?: T }\nexport { value } from "../storage/chunk.ts";',
    "src/core/world/typed.ts": 'import type { Sound } from "../../features/audio/queue.ts";',
    "src/jobs/one.ts": 'import "./two.ts";',
    "src/jobs/two.ts": 'import "./one.ts";',
    "src/features/audio/queue.ts": 'import "godot"; import "../transform/components.ts";',
    "src/features/audio/indirect.ts": 'import type { Voice } from "./godot/voice.ts";',
    "src/features/audio/godot/voice.ts": 'import "godot"; import "node:fs";',
    "src/features/audio/godot/registered.ts": "registerNodeClass();",
    "src/features/rendering/renderer.ts": 'export type { Sound } from "../audio/queue.ts";',
    "src/entry/runtime.ts": 'import "../features/audio/godot/voice.ts"; registerNodeClass();',
    "src/host/engine.ts": 'import "godot"; import "node:fs";',
  });
  const { stdout, exitCode } = await check("imports", directory);
  expect(exitCode).toBe(1);
  expect([...stdout.matchAll(/error (\S+): (\S+)/g)].map((match) => `${match[2]} ${match[1]}`).sort()).toEqual([
    "src/core/schema/upward.ts core-layers",
    "src/core/world/typed.ts imports-point-one-way",
    "src/features/audio/godot/registered.ts no-import-time-effects",
    "src/features/audio/godot/voice.ts node-only-in-host-and-tooling",
    "src/features/audio/indirect.ts engine-code-only-in-godot-directories",
    "src/features/audio/queue.ts engine-code-only-in-godot-directories",
    "src/features/rendering/renderer.ts imports-point-one-way",
    "src/jobs/one.ts no-cycles",
  ]);
});

test("an untyped GDScript declaration fails the lint", async () => {
  const directory = createScratchDirectory({ "untyped.gd": "extends Node\nvar speed = 1\n" });
  const { stdout, exitCode } = await check("gdscript", join(directory, "untyped.gd"));
  expect(exitCode).toBe(1);
  expect(stdout).toContain('"speed" has no static type');
});
