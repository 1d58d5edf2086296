// godotecs init
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { EcsError } from "../../core/errors.ts";
import * as addon from "./addon.ts";
import { createFile, replaceFile } from "./files.ts";
import { installAddon } from "./install-addon.ts";
import type { Project } from "./project.ts";
import { MAIN_SCENE, MAIN_SCRIPT, createSupportFiles } from "./scaffold.ts";

const MAIN_SCENE_SETTING = "application/run/main_scene";

/** Adds what the project lacks, and replaces only an outdated add-on. All checks precede the first change. */
export function initProject(project: Project, log: (line: string) => void): void {
  const { settings } = project;
  const toRelativePath = (path: string): string => relative(project.directory, path).replaceAll("\\", "/");
  const [entry, bundle] = [toRelativePath(project.entry), toRelativePath(project.bundle)];
  const createProjectFile = (name: string, content: string): boolean => {
    const created = createFile(project.resolvePath(name), content);
    log(`${created ? "Created" : "Kept"} ${name}`);
    return created;
  };
  validateInstall(project);

  log(`${installAddon(project)} ${addon.ADDON} ${addon.VERSION}`);
  addon.ignoreNodeModules(project);
  for (const [name, content] of Object.entries({ [entry]: MAIN_SCRIPT, ...createSupportFiles(entry, bundle) })) {
    createProjectFile(name, content);
  }

  const originalText = settings.text;
  if (settings.getRaw(MAIN_SCENE_SETTING) === undefined && createProjectFile("main.tscn", MAIN_SCENE)) {
    settings.setString(MAIN_SCENE_SETTING, "res://main.tscn");
  }
  if (!addon.hasAutoload(project)) settings.setString(addon.AUTOLOAD_SETTING, `*${addon.AUTOLOAD}`);
  const plugins = settings.getStrings(addon.PLUGINS_SETTING);
  if (!plugins.includes(addon.PLUGIN)) settings.setStrings(addon.PLUGINS_SETTING, [...plugins, addon.PLUGIN]);
  if (settings.text === originalText) return;
  replaceFile(project.file, settings.text);
  log("Enabled the plugin in project.godot. If Godot has the project open, reload it");
}

function validateInstall(project: Project): void {
  addon.validateAddonVersion(project);
  if (project.settings.getRaw(addon.AUTOLOAD_SETTING) !== undefined && !addon.hasAutoload(project)) {
    throw new EcsError(
      "E157",
      "The project has an autoload of its own named Ecs. Rename it; the add-on needs that name.",
    );
  }
  if (!existsSync(join(addon.PACKAGE_DIRECTORY, addon.RUNTIME))) {
    throw new EcsError(
      "E159",
      `The package in ${addon.PACKAGE_DIRECTORY} has no built add-on. Install a release, or run "npm run build" there.`,
    );
  }
}
