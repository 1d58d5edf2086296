// The add-on: the copy that this package contains, and the one in a project.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { EcsError } from "../../core/errors.ts";
import { createFile } from "./files.ts";
import type { Project } from "./project.ts";

export const ADDON = "addons/godotecs";
export const RUNTIME = `${ADDON}/bin/runtime.js`;
export const PLUGINS_SETTING = "editor_plugins/enabled";
export const PLUGIN = `res://${ADDON}/plugin.cfg`;
export const AUTOLOAD_SETTING = "autoload/Ecs";
export const AUTOLOAD = `res://${ADDON}/ecs.gd`;

export const PACKAGE_DIRECTORY = fileURLToPath(new URL("../../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(PACKAGE_DIRECTORY, "package.json"), "utf8"));
export const VERSION: string = manifest.version;
export const MINIMUM_NODE_MAJOR = Number(manifest.engines.node.replace(">=", ""));

/** The package is installed from a release's tarball. */
export function formatInstallCommand(version = VERSION): string {
  return `"npm install --save-dev PATH/godotecs-${version}.tgz"`;
}

export function hasAddon(project: Project): boolean {
  return existsSync(project.resolvePath(PLUGIN));
}

/** A bundle runs against the add-on's copy of the ECS, so the compiler that builds it must be of the same version. */
export function validateAddonVersion(project: Project): void {
  if (!hasAddon(project)) return;
  const version = /^\s*version\s*=\s*"([^"]*)"/m.exec(readFileSync(project.resolvePath(PLUGIN), "utf8"))?.[1];
  if (version === VERSION) return;
  const keepAddon = version ? `, or keep the add-on and run ${formatInstallCommand(version)}` : "";
  throw new EcsError(
    "E153",
    `The add-on in ${ADDON} is version ${version ?? "unknown"}, and the npm package is ${VERSION}. ` +
      `Delete ${ADDON} and run "godotecs init"${keepAddon}.`,
  );
}

/** Whether the autoload named Ecs is the add-on's. Godot may have saved it as a uid. */
export function hasAutoload(project: Project): boolean {
  const target = project.settings.getStrings(AUTOLOAD_SETTING)[0]?.replace(/^\*/, "");
  const uidFiles = [project.directory, PACKAGE_DIRECTORY].map((directory) => join(directory, ADDON, "ecs.gd.uid"));
  return (
    target === AUTOLOAD || uidFiles.some((file) => existsSync(file) && readFileSync(file, "utf8").trim() === target)
  );
}

/** Without .gdignore, Godot finds the package's copy of the add-on, and so every class twice. npm may delete it. */
export function ignoreNodeModules(project: Project): void {
  if (existsSync(project.resolvePath("node_modules"))) createFile(project.resolvePath("node_modules/.gdignore"), "");
}
