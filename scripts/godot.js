import { constants } from "node:os";
import { execa } from "execa";
import { runCommand } from "./setup/errors.ts";
import { getExportEnvironment, isPrivateGodot } from "./setup/godot.ts";
import { ROOT } from "./setup/paths.ts";
import { prepareProject } from "./setup/project.ts";

// The runtime or the game's bundle did not load. Godot continues, and would exit with 0.
const START_ERROR = /^ERROR: E20[0-5]:/;

await runCommand(async () => {
  const godot = await prepareProject();
  // Any other Godot has templates of its own.
  const needsTemplates = isPrivateGodot(godot) && process.argv.some((argument) => argument.startsWith("--export-"));
  const engine = execa(godot, process.argv.slice(2), {
    cwd: ROOT,
    env: needsTemplates ? await getExportEnvironment(godot) : {},
    stdio: ["inherit", "inherit", "pipe"],
    buffer: false,
    reject: false,
  });
  let failedToStart = false;
  for await (const line of engine.iterable({ from: "stderr", preserveNewlines: true })) {
    // Godot writes a long line in parts, and output from stdout must not end up between them.
    process.stderr.write(line);
    failedToStart ||= START_ERROR.test(line);
  }
  const { exitCode, signal } = await engine;
  if (exitCode === 0 && failedToStart) return 1;
  return exitCode ?? 128 + constants.signals[signal ?? "SIGKILL"];
});
