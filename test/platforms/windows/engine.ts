import { appendFileSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, join } from "node:path";
import { buildWindowsHost } from "../../../scripts/host/windows.ts";
import { getWindowsGodot } from "../../../scripts/platforms/windows-godot.ts";
import { installWine, runWithWine, type WineOptions } from "../../../scripts/platforms/wine.ts";
import type { GodotRun, RunOptions } from "../../support/godot/engine.ts";
import { parseErrors } from "../../support/godot/output.ts";
import { installAddonWithHost } from "../addon.ts";

/** As `runGodot`, but under Wine. `options.program` is an exported game; the default is the Godot for Windows. */
export async function runWindowsGodot(
  directory: string,
  args: string[] = [],
  options: RunOptions & WineOptions = {},
): Promise<GodotRun> {
  const program = options.program ?? (await getWindowsGodot());
  const { exitCode, stdout, stderr } = await runWithWine(program, ["--headless", ...args], {
    ...options,
    cwd: directory,
  });
  const exitError =
    exitCode === 0 ? undefined : `Godot ended with ${exitCode === undefined ? "a timeout" : `exit code ${exitCode}`}`;
  return { exitCode, stdout, stderr, exitError, errors: parseErrors(stderr) };
}

/** Runs a mirror of the checkout, after replacing its link to the add-on with a copy that has the Windows host. */
export async function runWindowsSuite(project: string, args?: string[], options?: RunOptions): Promise<GodotRun> {
  installAddonWithHost(project, await buildWindowsHost());
  // Wine takes APPDATA from the registry, so each run gets its own user:// by name.
  const name = basename(project);
  appendFileSync(
    join(project, "override.cfg"),
    `application/config/use_custom_user_dir=true\napplication/config/custom_user_dir_name="${name}"\n`,
  );
  const users = join((await installWine()).env.WINEPREFIX, "drive_c/users");
  try {
    return await runWindowsGodot(project, args, options);
  } finally {
    rmSync(join(users, userInfo().username, "AppData/Roaming", name), { recursive: true, force: true });
  }
}
