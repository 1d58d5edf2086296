// Reads and writes save files with `node:fs`. The module is looked up at run time, so bundles for other runtimes have
// no Node import.
import type * as NodeFs from "node:fs";
import { EcsError, createArgumentError } from "../core/errors.ts";
import { type FileOperations, commitFile, recoverFile } from "./file-replacement.ts";
import { LIMITS, validateLimit, getErrorMessage } from "./errors.ts";

type Fs = typeof NodeFs;

/** A temporary file older than this was left by a crash, and does not belong to another running process. */
const STALE_TEMPORARY_FILE_MS = 60_000;

export const nodeFiles: Fs | undefined = globalThis.process?.getBuiltinModule?.("node:fs");

const NO_FILE_SYSTEM_REASON = "this runtime has no Node file system; in Godot, use Ecs.save_world and Ecs.load_world";

export function isJsonPath(path: string): boolean {
  return /\.json$/i.test(path);
}

export function createWriteError(path: string, reason: string, cause?: unknown): EcsError {
  const hint = "The path still loads if it had a save. Check the directory, its permissions and the free space.";
  return new EcsError("E408", `Cannot write ${JSON.stringify(path)}: ${reason}. ${hint}`, { cause });
}

export function createReadError(path: string, reason: string, cause?: unknown): EcsError {
  return new EcsError("E409", `Cannot read ${JSON.stringify(path)}: ${reason}. Check the path.`, { cause });
}

export function validateFilePath(path: unknown): string {
  if (typeof path === "string" && /[^/\\]$/.test(path)) return path;
  throw createArgumentError("A save file", "path", "a file path", path);
}

/**
 * Writes a temporary file next to `path`, syncs it and renames it, so that `path` always has the old or the new
 * contents.
 */
export function replaceFile(path: string, data: Uint8Array | string): void {
  const fs = nodeFiles;
  if (!fs) throw createWriteError(path, NO_FILE_SYSTEM_REASON);
  let temporaryPath: string | undefined;
  try {
    const existingStats = fs.statSync(path, { throwIfNoEntry: false });
    if (existingStats && !existingStats.isFile()) throw new Error("it is not a file");
    // Preserves a symbolic link, and does not replace a read-only file.
    const target = existingStats ? fs.realpathSync(path) : path;
    if (existingStats) fs.accessSync(target, fs.constants.W_OK);
    const [, directory, name] = /^(.*[/\\])?([^/\\]+)$/s.exec(target)!;
    fs.mkdirSync(directory ?? ".", { recursive: true });
    removeStaleTemporaryFiles(fs, directory ?? "./", name);
    temporaryPath = `${target}.${Math.random().toString(36).slice(2, 10).padEnd(8, "0")}.draft`;
    const descriptor = fs.openSync(temporaryPath, "wx", existingStats?.mode);
    try {
      fs.writeFileSync(descriptor, data);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    commitFile(getFileOperations(fs), temporaryPath, target);
  } catch (cause) {
    if (temporaryPath !== undefined && fs.existsSync(temporaryPath)) fs.rmSync(temporaryPath);
    throw createWriteError(path, getErrorMessage(cause), cause);
  }
}

function getFileOperations(fs: Fs): FileOperations {
  return { exists: fs.existsSync, rename: fs.renameSync, remove: fs.rmSync };
}

function removeStaleTemporaryFiles(fs: Fs, directory: string, name: string): void {
  for (const entry of fs.readdirSync(directory)) {
    if (!entry.startsWith(name) || !/^\.\w{8}\.draft$/.test(entry.slice(name.length))) continue;
    const modifiedMs = fs.statSync(directory + entry, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - modifiedMs > STALE_TEMPORARY_FILE_MS) fs.rmSync(directory + entry, { force: true });
  }
}

export function readFile(path: string): Uint8Array {
  const fs = nodeFiles;
  if (!fs) throw createReadError(path, NO_FILE_SYSTEM_REASON);
  try {
    const source = recoverFile(getFileOperations(fs), path);
    const stats = fs.statSync(source);
    if (!stats.isFile()) throw new Error("it is not a file");
    validateLimit("bytes", stats.size, LIMITS.fileBytes);
    return fs.readFileSync(source);
  } catch (cause) {
    throw cause instanceof EcsError ? cause : createReadError(path, getErrorMessage(cause), cause);
  }
}
