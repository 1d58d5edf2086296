// npm runs this before it packs the package, and when another project installs it from a git URL or a directory.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { logProgress, runCommand, type SetupError } from "./setup/errors.ts";
import { withLock } from "./setup/lock.ts";
import { ROOT, WORK_DIRECTORY } from "./setup/paths.ts";

const { npm_command: command = "", npm_config_local_prefix: project = ROOT } = process.env;
const isPacking = ["pack", "publish"].includes(command);
// It also runs it after an install in the checkout itself, where the commands build what they need.
const isOwnInstall = !isPacking && realpathSync(project) === realpathSync(ROOT);
/** No Godot, one that is too old, no compiler, or a system with no host. */
const HOST_UNAVAILABLE_CODES = ["E180", "E181", "E184", "E221"];

/** Plain Node and GodotJS need no host, so the other outputs are still built on a machine that cannot build one. */
async function buildAvailableParts(): Promise<void> {
  const { buildAddon, buildRuntimes, buildTypings } = await import("./build-addon.ts");
  const skipHost = (error: SetupError): void => {
    if (isPacking || !HOST_UNAVAILABLE_CODES.includes(error.code)) throw error;
    logProgress(`The package will have no host for stock Godot. ${error.message}`);
  };
  await buildRuntimes();
  await buildTypings().then(buildAddon).catch(skipHost);
}

await runCommand(async () => {
  if (isOwnInstall) return 0;
  const { status } = spawnSync(process.execPath, [join(ROOT, "scripts/install-packages.ts")], { stdio: "inherit" });
  if (status !== 0) return 1;
  await withLock(join(WORK_DIRECTORY, "project.lock"), "the add-on", buildAvailableParts);
  const { buildDist } = await import("./build-dist.ts");
  await buildDist();
});
