import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readFile, retryWhileInUse } from "../file-sharing.ts";

export function hasContent(path: string, content: Uint8Array): boolean {
  return existsSync(path) && readFile(path).equals(content);
}

/** Whether `paths` includes the file at `path`, whatever the letter case or the symbolic links. */
export function includesFile(paths: readonly string[], path: string): boolean {
  if (!existsSync(path)) return false;
  const options = { bigint: true, throwIfNoEntry: false } as const;
  const expected = retryWhileInUse(() => statSync(path, options));
  const name = basename(realpathSync(path)).toLowerCase();
  return paths.some((candidate) => {
    // Some network drives report one inode for all files, so the names must match too.
    const actual = basename(candidate).toLowerCase() === name && statSync(candidate, options);
    return actual && actual.dev === expected?.dev && actual.ino === expected.ino;
  });
}

/** Creates or replaces `path` atomically. `write` creates the temporary file that is then renamed. */
export function writeAtomically(path: string, write: (temporaryFile: string) => void): void {
  // Godot does not scan a name that starts with a dot.
  const temporaryFile = join(dirname(path), `.${basename(path)}.${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    write(temporaryFile);
    retryWhileInUse(() => renameSync(temporaryFile, path));
  } finally {
    retryWhileInUse(() => rmSync(temporaryFile, { force: true }));
  }
}

/** Replaces a file atomically, keeping its mode. If `path` is a symbolic link, its target is replaced. */
export function replaceFile(path: string, content: Uint8Array | string): void {
  const stats = retryWhileInUse(() => statSync(path, { throwIfNoEntry: false }));
  writeAtomically(stats ? realpathSync(path) : path, (file) => writeFileSync(file, content, { mode: stats?.mode }));
}

/** Writes a file unless `path` exists. Returns whether it did. */
export function createFile(path: string, content: string): boolean {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, content, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}
