import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";

export type Files = Record<string, string | Uint8Array>;

const directories: string[] = [];
afterAll(() => {
  if (process.env.KEEP_SCRATCH) console.log(directories.join("\n"));
  else for (const directory of directories) rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
});

/** A new directory that is deleted when the test file ends. Its path has a space and an accent, as users' paths do. */
export function createScratchDirectory(files: Files = {}): string {
  const directory = mkdtempSync(join(tmpdir(), "godotecs tést-"));
  directories.push(directory);
  writeFiles(directory, files);
  return directory;
}

export function writeFiles(directory: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}
