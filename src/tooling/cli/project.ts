import { isUtf8 } from "node:buffer";
import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { EcsError } from "../../core/errors.ts";
import { readFile } from "../file-sharing.ts";
import { ProjectFile } from "./project-file.ts";

export const ENTRY_SETTING = "godotecs/game_entry";
const DEFAULT_ENTRY = "res://src/main.ts";
const BUNDLE_SETTING = "godotecs/game_bundle";
const DEFAULT_BUNDLE = "res://game.bundle.js";
const GODOT_4_CONFIG_VERSION = 5;

/** A user's Godot project. */
export class Project {
  readonly directory: string;
  readonly file: string;
  readonly settings: ProjectFile;

  /** The project in `directory`, or by default the one that contains the working directory. */
  static find(directory?: string): Project {
    const start = resolve(directory ?? ".");
    for (let current = start; ; current = dirname(current)) {
      if (existsSync(join(current, "project.godot"))) return new Project(realpathSync.native(current));
      if (directory !== undefined || current === dirname(current)) break;
    }
    throw new EcsError(
      "E150",
      `${start} is not in a Godot project. Run this in the directory that has project.godot, or name it with --project.`,
    );
  }

  /** `directory` has the letter case that it has on disk, as the paths from esbuild do. */
  private constructor(directory: string) {
    this.directory = directory;
    this.file = join(directory, "project.godot");
    const bytes = readFile(this.file);
    if (!isUtf8(bytes)) throw new EcsError("E151", `${this.file} is not UTF-8. Save it as UTF-8, as Godot does.`);
    this.settings = new ProjectFile(bytes.toString());
    if (Number(this.settings.getRaw("config_version")) < GODOT_4_CONFIG_VERSION) {
      throw new EcsError("E152", `${directory} is a project of Godot 3 or earlier. Convert it in Godot 4.5 or later.`);
    }
  }

  /** The game's main TypeScript file. */
  get entry(): string {
    return this.getPathSetting(ENTRY_SETTING, DEFAULT_ENTRY, /\.[cm]?[jt]sx?$/i, "a .ts file");
  }

  get bundle(): string {
    return this.getPathSetting(BUNDLE_SETTING, DEFAULT_BUNDLE, /\.c?js$/i, "a .js file");
  }

  /** The path on disk of a res:// path, or of one relative to the project. */
  resolvePath(name: string): string {
    return resolve(this.directory, name.replace(/^res:\/\//, ""));
  }

  /** As Godot names a file: res://, or absolute where it is outside the project. */
  toResourcePath(name: string): string {
    const path = this.resolvePath(name);
    // On Windows, the relative path to another drive is absolute.
    const relativePath = relative(this.directory, path);
    const isOutside = isAbsolute(relativePath) || relativePath.split(sep)[0] === "..";
    return (isOutside ? path : `res://${relativePath}`).replaceAll(sep, "/");
  }

  private getPathSetting(name: string, defaultValue: string, extension: RegExp, expected: string): string {
    // Godot accepts backslashes in a path on every system.
    const value = this.settings.getStrings(name)[0]?.trim().replaceAll("\\", "/") ?? defaultValue;
    if (extension.test(value) && !/^(?!res:)\w+:\/\//.test(value)) return this.resolvePath(value);
    throw new EcsError(
      "E154",
      `The project setting ${name} is ${JSON.stringify(value)}. Set it to the res:// path of ${expected}, such as ${defaultValue}.`,
    );
  }
}
