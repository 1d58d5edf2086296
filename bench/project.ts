// For contenders that start Godot or the command line themselves.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const OUTPUT_TIMEOUT_MS = 30_000;

export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), "godotecs-bench-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/**
 * Makes `directory` a view of the checkout's project, builds the optional `bundle`, and returns Godot's path. It takes a
 * process of its own, as the set-up scripts would stop this one's standard input from blocking.
 */
export function prepareGodotProject(
  root: string,
  directory: string,
  bundle?: { entry: string; outfile: string },
): string {
  const script = `
    const [root, directory, bundle] = JSON.parse(process.argv[1]);
    const { mirrorProject, prepareProject } = await import(root + "scripts/setup/project.ts");
    console.log(await prepareProject());
    mirrorProject(directory);
    if (bundle) await (await import(root + "src/tooling/game-bundle.ts")).buildGameBundle(bundle);`;
  const args = ["--input-type=module", "--eval", script, JSON.stringify([root, directory, bundle])];
  return execFileSync(process.execPath, args, { encoding: "utf8" }).trim();
}

/** Starts a program that ends with this one. `waitForLine` returns the next match of a pattern in its output. */
export function startProgram(program: string, args: string[], cwd: string, env: Record<string, string> = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit"] });
  process.prependListener("exit", () => child.kill("SIGKILL"));
  for (const handle of [child, child.stdin, child.stdout]) (handle as { unref(): void }).unref();
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function waitForLine(pattern: RegExp): Promise<RegExpExecArray> {
    const timer = setTimeout(() => child.kill("SIGKILL"), OUTPUT_TIMEOUT_MS);
    for (let match; ;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`${program} did not print ${pattern}.`);
      if (!(match = pattern.exec(value))) continue;
      clearTimeout(timer);
      return match;
    }
  }
  return { input: child.stdin, waitForLine };
}
