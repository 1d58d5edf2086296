// Copies the package's add-on into a project.
import { constants, copyFileSync, existsSync, readdirSync, rmSync, rmdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { readFile, retryWhileInUse } from "../file-sharing.ts";
import { ADDON, PACKAGE_DIRECTORY } from "./addon.ts";
import { hasContent, writeAtomically } from "./files.ts";
import type { Project } from "./project.ts";

const UID_SUFFIX = ".uid";

function listFiles(directory: string): string[] {
  if (!existsSync(directory)) return [];
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" });
  return names.filter((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.isFile());
}

/** Pairs of a script's relative path and its uid. */
function listScriptUids(directory: string): [name: string, uid: string][] {
  return listFiles(directory)
    .filter((name) => name.endsWith(UID_SUFFIX))
    .map((name) => [name.slice(0, -UID_SUFFIX.length), readFile(join(directory, name)).toString().trim()]);
}

/** The paths of the scripts in `target` that `source` has at another path. A script keeps its uid when it moves. */
function findMovedScripts(source: string, target: string): string[] {
  const sourceUids = new Set(listScriptUids(source).map(([, uid]) => uid));
  return listScriptUids(target)
    .filter(([name, uid]) => sourceUids.has(uid) && !existsSync(join(source, name)))
    .map(([name]) => join(target, name));
}

function removeScript(path: string): void {
  for (const file of [path, path + UID_SUFFIX]) retryWhileInUse(() => rmSync(file, { force: true }));
  if (readdirSync(dirname(path)).length === 0) retryWhileInUse(() => rmdirSync(dirname(path)));
}

/**
 * Copies the files that are missing. An installed add-on with scripts at their former paths is upgraded instead: both
 * copies would declare the same `class_name`, and its other files refer to the former paths.
 */
export function installAddon(project: Project): "Installed" | "Upgraded" | "Kept" {
  const source = join(PACKAGE_DIRECTORY, ADDON);
  const target = project.resolvePath(ADDON);
  const movedScripts = findMovedScripts(source, target);
  const isUpgrade = movedScripts.length > 0;
  const namesToCopy = listFiles(source).filter((name) =>
    isUpgrade ? !hasContent(join(target, name), readFile(join(source, name))) : !existsSync(join(target, name)),
  );
  // Each copy is atomic and removal comes last, so the next run completes an interrupted one.
  for (const name of namesToCopy) {
    writeAtomically(join(target, name), (file) => copyFileSync(join(source, name), file, constants.COPYFILE_FICLONE));
  }
  movedScripts.forEach(removeScript);
  if (isUpgrade) return "Upgraded";
  return namesToCopy.length > 0 ? "Installed" : "Kept";
}
