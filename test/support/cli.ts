import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { execa } from "execa";
import { ROOT } from "../../scripts/setup/paths.ts";

export interface NodeOptions {
  cwd: string;
  env?: Record<string, string>;
}

/** The Node on which the command-line tests run. */
export interface NodeRunner {
  runNode(
    args: string[],
    options: NodeOptions,
  ): Promise<{ exitCode: number | undefined; stdout: string; stderr: string }>;
  /** Converts a path of this process into one for that Node. */
  convertPath(path: string): string;
}

export let nodeRunner: NodeRunner = {
  async runNode(args, options) {
    const { exitCode, stdout, stderr } = await execa(process.execPath, args, {
      ...options,
      reject: false,
      timeout: 280_000,
    });
    return { exitCode, stdout, stderr };
  },
  convertPath: (path) => path,
};

/** Makes the tests of the calling file run the command line on another platform's Node. */
export function setNodeRunner(runner: NodeRunner): void {
  nodeRunner = runner;
}

let cliBuildPromise: Promise<string> | undefined;

/** The command line as one script, built from the source. Its depth in the package is the same as in dist/. */
export function buildCli(): Promise<string> {
  const outfile = join(ROOT, "node_modules/.cache/godotecs/cli.mjs");
  const entryPoints = [join(ROOT, "src/tooling/cli/main.ts")];
  const options = { bundle: true, format: "esm", platform: "node", packages: "external", write: false } as const;
  return (cliBuildPromise ??= build({ entryPoints, outfile, ...options }).then(({ outputFiles }) => {
    mkdirSync(dirname(outfile), { recursive: true });
    writeFileSync(`${outfile}.${process.pid}`, outputFiles[0].contents);
    renameSync(`${outfile}.${process.pid}`, outfile);
    return outfile;
  }));
}

/** Runs `godotecs` in the directory `cwd`. */
export async function runCli(cwd: string, args: string[], options: Partial<NodeOptions> = {}) {
  return nodeRunner.runNode([nodeRunner.convertPath(await buildCli()), ...args], { cwd, ...options });
}

/** Installs the command line in `project` where npm would put it: node_modules/godotecs/dist/tooling/cli/main.js. */
export async function installCli(project: string): Promise<void> {
  const directory = join(project, "node_modules/godotecs");
  mkdirSync(join(directory, "dist/tooling/cli"), { recursive: true });
  writeFileSync(join(project, "node_modules/.gdignore"), "");
  symlinkSync(join(ROOT, "package.json"), join(directory, "package.json"));
  symlinkSync(await buildCli(), join(directory, "dist/tooling/cli/main.js"));
}
