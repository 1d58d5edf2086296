import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/setup/paths.ts";
import { type RunOptions, buildGameBundle, runGodot, createScratchProject } from "../support/godot/engine.ts";

export const FIXTURE_DIRECTORY = join(import.meta.dirname, "fixtures");
const HORDE_DIRECTORY = join(ROOT, "examples/horde");

/** Copies the game, and adds an autoload that runs the bot script named by the environment variable BOT. */
export async function createHordeProject(entry = join(HORDE_DIRECTORY, "src/main.ts")): Promise<string> {
  const project = await createScratchProject({ from: HORDE_DIRECTORY });
  await buildGameBundle({ entry, outfile: join(project, "game.bundle.js") });
  cpSync(FIXTURE_DIRECTORY, join(project, "bots"), { recursive: true });
  const loaderSource =
    'extends Node\nfunc _ready():\n\tadd_child(load("res://bots/%s.gd" % OS.get_environment("BOT")).new())\n';
  writeFileSync(join(project, "bots/start.gd"), loaderSource);
  writeFileSync(join(project, "override.cfg"), '[autoload]\nBot="*res://bots/start.gd"\n');
  return project;
}

/** Returns the values that the bot reported, keyed by name, and `errors`. */
export async function playHorde(project: string, bot: string, args: string[], options: RunOptions = {}) {
  const { stdout, errors, exitError } = await runGodot(project, args, {
    ...options,
    env: { BOT: bot, ...options.env },
  });
  const reports = [...stdout.matchAll(/^@(\w+) (.*)$/gm)].map(([, name, json]) => [name, JSON.parse(json)]);
  return { ...Object.fromEntries(reports), errors: [...errors, ...(exitError ? [exitError] : [])] };
}
