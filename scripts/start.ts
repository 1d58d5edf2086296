import { execa } from "execa";
import { createCountParser, createNpmCommand } from "./setup/arguments.ts";
import { hasDisplay } from "./setup/display.ts";
import { logProgress, runCommand, SetupError } from "./setup/errors.ts";
import { ROOT } from "./setup/paths.ts";
import { prepareProject } from "./setup/project.ts";

const HEADLESS_FRAMES = 600;
// Godot exits with 0 after a script error. Its other errors, such as a missing sound card, do not fail the run.
const GAME_ERROR = /^SCRIPT ERROR:|^ERROR:.*(\bE\d{3}\b|Error\b)/;

const flags = createNpmCommand("start")
  .description("Installs whatever is missing, builds, and runs the swarm in Godot.")
  .option("--headless", "open no window (the default where there is no display)")
  .option(
    "--frames <n>",
    `stop after n frames and print a line of JSON (headless: ${HEADLESS_FRAMES})`,
    createCountParser(2 ** 31 - 1),
  )
  .option("--entities <n>", "the size of the swarm (default: 100000)", createCountParser(2 ** 24 - 1))
  .parse()
  .opts<{ headless?: boolean; frames?: number; entities?: number }>();

await runCommand(async () => {
  const godot = await prepareProject();
  const headless = flags.headless || !hasDisplay();
  const frames = flags.frames ?? (headless ? HEADLESS_FRAMES : undefined);
  if (headless && !flags.headless) logProgress(`There is no display, so the swarm runs headless for ${frames} frames`);
  // At a fixed rate Godot does not wait between frames, and each frame has one step: so its time is all work.
  const args = ["--path", ROOT, ...(headless ? ["--headless", "--fixed-fps", "60"] : []), "--"];
  if (frames) args.push("--frames", String(frames));
  if (flags.entities) args.push("--entities", String(flags.entities));

  const game = execa(godot, args, { reject: false, stdin: "ignore", all: true, buffer: false });
  let report: string | undefined;
  let failed = false;
  for await (const line of game.iterable({ from: "all" })) {
    // The report is held back, as Godot may print more while it exits.
    if (/^\{.*"ms_per_frame"/.test(line)) report = line;
    else console.error(line);
    if (failed || !GAME_ERROR.test(line)) continue;
    failed = true;
    // A broken scene may never reach its last frame. The delay allows the stack trace to be printed.
    if (frames) setTimeout(() => game.kill(), 1000).unref();
  }
  const { exitCode, signal } = await game;
  if (failed) return 1;
  if (exitCode !== 0)
    throw new SetupError("E191", `Godot ended with ${signal ?? `exit code ${exitCode}`}. Its output above says why.`);
  if (frames && !report)
    throw new SetupError("E191", `The swarm stopped before frame ${frames}. Godot's output above says why.`);
  if (report) console.log(report);
});
