// Save files at Godot paths. The host uses Node's file system, which supports fsync; GodotJS uses the engine's.
import { DirAccess, FileAccess, OS, PackedByteArray, ProjectSettings, ResourceUID } from "godot";
import type { World } from "../../core/world/world.ts";
import { fillPacked, readPacked, releasePacked } from "../../interop/godot/packed.ts";
import { flushDeferred } from "../../runtime/deferred.ts";
import { activeWorld } from "../../runtime/godot/active-world.ts";
import type { GodotFeature } from "../../runtime/godot/feature.ts";
import { commitFile, recoverFile } from "../../serialization/file-replacement.ts";
import {
  createReadError,
  createWriteError,
  validateFilePath,
  nodeFiles,
  replaceFile,
} from "../../serialization/files.ts";
import { LIMITS, validateLimit, getErrorMessage } from "../../serialization/errors.ts";
import { loadWorld, serializeForPath } from "../../serialization/saves.ts";
import { ENGINE_FILES } from "./engine-files.ts";

/** Returns the path for a `uid://` URL, or `uid` itself if it is not registered. */
export function resolveUid(uid: string): string {
  return ResourceUID.uid_to_path(uid) || uid;
}

/** Resolves a relative `path` against `res://`, as Godot's file functions do. */
function resolveProjectPath(path: string): string {
  return /^(\w+:|[/\\])/.test(validateFilePath(path)) ? path : `res://${path}`;
}

/** Saves `world` to a Godot path, such as `user://slot1.save`. A `.json` path selects the JSON format. */
export function saveWorldTo(world: World, path: string): void {
  const target = resolveProjectPath(path);
  if (target.startsWith("res://") && OS.has_feature("template")) {
    throw createWriteError(path, "res:// is read-only in an exported game, so save under user://");
  }
  const absolutePath = ProjectSettings.globalize_path(target);
  if (/^\w\w+:\/\//.test(absolutePath))
    throw createWriteError(path, "only user://, res:// and operating system paths are supported");
  const bytes = serializeForPath(world, path);
  if (nodeFiles) replaceFile(absolutePath, bytes);
  else replaceFileWithFileAccess(absolutePath, bytes);
}

function replaceFileWithFileAccess(path: string, bytes: Uint8Array): void {
  const temporaryPath = `${path}.draft`;
  const directory = path.replace(/[^/\\]+$/, "");
  if (!DirAccess.dir_exists_absolute(directory)) DirAccess.make_dir_recursive_absolute(directory);
  const file = FileAccess.open(temporaryPath, FileAccess.ModeFlags.WRITE);
  if (!file) throw createWriteError(path, `FileAccess.open failed with Godot error ${FileAccess.get_open_error()}`);
  const isStored = file.store_buffer(fillPacked(new PackedByteArray(), bytes.length, (view) => view.set(bytes)));
  file.close();
  // `close` reports no errors, so the file size is checked to detect an incomplete write.
  try {
    if (!isStored || FileAccess.get_size(temporaryPath) !== bytes.length) throw new Error("the write was incomplete");
    commitFile(ENGINE_FILES, temporaryPath, path);
  } catch (cause) {
    if (ENGINE_FILES.exists(temporaryPath)) ENGINE_FILES.remove(temporaryPath);
    throw createWriteError(path, getErrorMessage(cause), cause);
  }
}

/** Like `loadWorld`, but reads the file at the Godot path `path`. */
export function loadWorldFrom(path: string, into?: World): World {
  const source = recoverFile(ENGINE_FILES, resolveProjectPath(path));
  if (!FileAccess.file_exists(source)) throw createReadError(path, "there is no such file");
  const file = FileAccess.open(source, FileAccess.ModeFlags.READ);
  if (!file) throw createReadError(path, `FileAccess.open failed with Godot error ${FileAccess.get_open_error()}`);
  validateLimit("bytes", file.get_length(), LIMITS.fileBytes);
  const bytes = file.get_buffer(file.get_length());
  file.close();
  try {
    return readPacked(bytes, (view) => loadWorld(view, into));
  } finally {
    releasePacked(bytes);
  }
}

export const savesGodotFeature: GodotFeature = {
  createMethods: () => ({
    saveWorld(path: string) {
      const world = activeWorld();
      // Flush first, so that killed entities are not saved.
      if (!world.isIterating) flushDeferred(world);
      saveWorldTo(world, path);
      return true;
    },

    loadWorld(path: string) {
      loadWorldFrom(path, activeWorld());
      return true;
    },

    getChecksum: () => activeWorld().checksum(),
  }),
};
