import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The absolute path of `program`, which is a path or a name on PATH. */
export function findProgram(program: string): string | undefined {
  const directories = /[/\\]/.test(program) ? ["."] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const extensions = process.platform === "win32" ? [".exe", ""] : [""];
  return directories
    .flatMap((directory) => extensions.map((extension) => resolve(directory, program + extension)))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The last lines that a failed execa subprocess printed, which is where tools state the cause. */
export function formatFailure(failure: {
  stderr?: unknown;
  stdout?: unknown;
  shortMessage?: string;
  message?: string;
}): string {
  const output = String(failure.stderr || failure.stdout || failure.shortMessage || failure.message);
  return output.trim().split("\n").slice(-4).join("\n");
}
