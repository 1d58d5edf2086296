import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { getErrorCode, SetupError } from "./errors.ts";
import { withLock } from "./lock.ts";

const WRITE_ERRORS = ["EACCES", "EPERM", "EROFS", "ENOSPC", "ENOTDIR", "EEXIST"];

/** The directory of downloaded tools. It is per user, shared by all checkouts, and outside Godot's file scan. */
export function getCacheDirectory(): string {
  const { GODOTECS_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(GODOTECS_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "godotecs"));
}

/**
 * Returns the path of the cache entry `name`, first calling `populate` if it is missing. `populate` creates `staging`,
 * which is then renamed to `destination`, so an entry is either complete or absent.
 */
export async function ensureCached(
  name: string,
  populate: (staging: string, destination: string) => Promise<void>,
): Promise<string> {
  const cache = getCacheDirectory();
  const destination = join(cache, name);
  if (existsSync(destination)) return destination;
  try {
    mkdirSync(cache, { recursive: true });
    await withLock(`${destination}.lock`, name, async () => {
      if (existsSync(destination)) return;
      const prefix = `${name}.partial-`;
      for (const entry of readdirSync(cache)) if (entry.startsWith(prefix)) removeDirectory(join(cache, entry));
      const workspace = mkdtempSync(join(cache, prefix));
      try {
        const staging = join(workspace, name);
        await populate(staging, destination);
        renameSync(staging, destination);
      } finally {
        removeDirectory(workspace);
      }
    });
  } catch (error) {
    const code = getErrorCode(error);
    if (!WRITE_ERRORS.includes(code)) throw error;
    throw new SetupError(
      "E186",
      `Cannot write to the tool cache ${cache} (${code}). Set GODOTECS_CACHE to a writable directory with 3 GB free.`,
    );
  }
  return destination;
}

/** A short hash of `inputs`, for the name of the cache entry that is derived from them. */
export function computeDigest(inputs: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(input).update("\0");
  return hash.digest("hex").slice(0, 16);
}

function removeDirectory(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}
