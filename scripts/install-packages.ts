// Installs the npm packages, so it imports nothing from node_modules.
import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { logProgress, runCommand, SetupError } from "./setup/errors.ts";
import { withLock } from "./setup/lock.ts";
import { ROOT, WORK_DIRECTORY } from "./setup/paths.ts";

function readLockedPackages(file: string): Record<string, { version: string; optional?: boolean }> {
  return JSON.parse(readFileSync(join(ROOT, file), "utf8")).packages;
}

/** npm writes its own list into node_modules last, so an interrupted install has none, or an old one. */
function isInstalled(): boolean {
  if (!existsSync(join(ROOT, "node_modules/.package-lock.json"))) return false;
  const installed = readLockedPackages("node_modules/.package-lock.json");
  return Object.entries(readLockedPackages("package-lock.json")).every(
    ([path, { optional, version }]) =>
      path === "" || optional || (installed[path]?.version === version && existsSync(join(ROOT, path, "package.json"))),
  );
}

function installPackages(): void {
  logProgress("Installing npm packages");
  const options: SpawnSyncOptions = { cwd: ROOT, shell: true, stdio: ["ignore", 2, 2] };
  if (spawnSync("npm ci --include=dev --ignore-scripts --no-audit", options).status === 0) return;
  throw new SetupError("E185", "npm could not install the packages. Fix the error above and run the command again.");
}

await runCommand(() =>
  withLock(join(WORK_DIRECTORY, "packages.lock"), "the npm packages", async () => {
    if (!isInstalled()) installPackages();
    writeFileSync(join(ROOT, "node_modules/.gdignore"), "");
  }),
);
