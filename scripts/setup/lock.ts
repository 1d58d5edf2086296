// Imports no npm package, because it also guards their installation.
import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getErrorCode, logProgress } from "./errors.ts";

/** Runs `task` while holding the inter-process lock at `path`. A lock whose owner has exited is taken over. */
export async function withLock<T>(path: string, label: string, task: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  for (let attempt = 0; !tryLock(path); attempt++) {
    if (attempt === 20) logProgress(`Waiting for another process that is preparing ${label} (its lock is ${path})`);
    await sleep(100);
  }
  try {
    return await task();
  } finally {
    rmSync(path, { force: true });
  }
}

function tryLock(path: string): boolean {
  // A hard link appears together with its content, so no process reads a lock file that has no owner yet.
  const temporaryFile = `${path}.${randomUUID()}`;
  writeFileSync(temporaryFile, String(process.pid));
  try {
    linkSync(temporaryFile, path);
    return true;
  } catch (error) {
    if (getErrorCode(error) !== "EEXIST") throw error;
  } finally {
    rmSync(temporaryFile);
  }
  // Removal has its own lock: if two waiters both removed the stale lock, the second would remove the first's new one.
  if (isStale(path) && tryLock(`${path}.clear`)) {
    if (isStale(path)) rmSync(path);
    rmSync(`${path}.clear`);
  }
  return false;
}

function isStale(path: string): boolean {
  try {
    process.kill(Number(readFileSync(path, "utf8")), 0);
    return false;
  } catch (error) {
    return getErrorCode(error) === "ESRCH";
  }
}
