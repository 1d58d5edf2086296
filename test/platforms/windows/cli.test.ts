import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { installWindowsEsbuild } from "../../../scripts/platforms/windows-esbuild.ts";
import { installWindowsNode } from "../../../scripts/platforms/windows-node.ts";
import { installWine, runWithWine, toWindowsPath } from "../../../scripts/platforms/wine.ts";
import { ROOT } from "../../../scripts/setup/paths.ts";
import { buildCli, nodeRunner, runCli, setNodeRunner } from "../../support/cli.ts";
import { getGodotPath } from "../../support/godot/engine.ts";
import { pretendNodeVersion } from "../../support/node-version.ts";
import { type Files, createScratchDirectory, writeFiles } from "../../support/scratch.ts";
// The tests of every platform, which run here on Node for Windows.
import "../../tooling/cli/build.test.ts";

const PROJECT = { "project.godot": "config_version=5\r\n", "src/main.ts": 'console.log("first");\r\n' };

beforeAll(async () => {
  const node = join(await installWindowsNode(), "node.exe");
  const ESBUILD_BINARY_PATH = toWindowsPath(await installWindowsEsbuild());
  setNodeRunner({
    async runNode(args, { cwd, env }) {
      const { exitCode, stdout, stderr } = await runWithWine(node, args, {
        cwd,
        env: { ESBUILD_BINARY_PATH, NODE_NO_WARNINGS: "1", ...env },
      });
      return { exitCode, stdout: stdout.trimEnd(), stderr: stderr.trimEnd() };
    },
    convertPath: toWindowsPath,
  });
});

/** A project in a user's home on C:, while the package is on Z:. Returns its Unix and Windows paths. */
async function createHomeProject(files: Files) {
  const { env } = await installWine();
  const home = mkdtempSync(join(env.WINEPREFIX, "drive_c/users/Zoë Ōta 李-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFiles(join(home, "My Game"), files);
  return { directory: join(home, "My Game"), windowsPath: `C:\\users\\${basename(home)}\\My Game` };
}

const readText = (directory: string, name: string) => readFileSync(join(directory, name), "utf8");
const buildJson = async (directory: string, ...args: string[]) =>
  JSON.parse((await runCli(directory, ["build", "--json", ...args])).stdout);

describe("on Windows", () => {
  test("init sets up a project on another drive, and doctor finds no error in it", async () => {
    await getGodotPath();
    const { directory } = await createHomeProject({ "project.godot": "\ufeffconfig_version=5\r\n" });
    expect(await runCli(directory, ["init"])).toMatchObject({ exitCode: 0, stderr: "" });
    expect(readText(directory, "project.godot")).toMatch(/^\ufeff([^\n]*\r\n)+$/);
    expect(readText(directory, ".gitignore")).toContain("\n/game.bundle.js\n");
    expect(JSON.parse(readText(directory, "tsconfig.json")).files[0]).toBe("src/main.ts");
    const listAddon = (root: string) => readdirSync(join(root, "addons/godotecs"), { recursive: true }).sort();
    expect(listAddon(directory)).toEqual(listAddon(ROOT));

    // conda-forge has no Node 26 for Windows yet.
    const env = { ...pretendNodeVersion("26.0.0"), GODOT: "" };
    const { exitCode, stdout } = await runCli(directory, ["doctor"], { env });
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/windows\.x86_64[^]*game\.bundle\.js is up to date/)]);
  });

  test.each(["start", "test"])("npm %s states what it needs", async (script) => {
    const result = await nodeRunner.runNode([`scripts/${script}.ts`], { cwd: ROOT });
    expect(result).toEqual({ exitCode: 1, stdout: "", stderr: expect.stringMatching(/^E221: .*\n.*WSL 2.*Node 26/) });
  });

  test("doctor accepts quotes around GODOT", async () => {
    const { stdout } = await runCli(createScratchDirectory(PROJECT), ["doctor"], {
      env: { GODOT: '"C:\\No Such\\godot.exe"' },
    });
    expect(stdout).toContain('GODOT is "C:\\No Such\\godot.exe",');
  });

  test("--project takes any letter case and either separator, and the bundle is the same", async () => {
    const source = 'import { job } from "godotecs";\r\nexport const move = job((t) => { t.x += 1; });';
    const { directory, windowsPath } = await createHomeProject({ ...PROJECT, "src/main.ts": source });
    expect(await buildJson(directory)).toMatchObject({ ok: true, changed: true, bundle: "res://game.bundle.js" });
    expect(JSON.parse(readText(directory, "game.bundle.js.map")).sources).toEqual(["src/main.ts"]);
    for (const path of [windowsPath.toLowerCase(), `${windowsPath.replaceAll("\\", "/")}/`]) {
      expect(await buildJson(ROOT, "--project", path)).toMatchObject({ ok: true, changed: false });
    }
  });

  test("an error on another drive has its absolute path", async () => {
    const library = toWindowsPath(join(createScratchDirectory({ "library.ts": "const (" }), "library.ts"));
    const { directory } = await createHomeProject({ ...PROJECT, "src/main.ts": `import ${JSON.stringify(library)};` });
    expect((await buildJson(directory)).errors).toMatchObject([{ file: library.replaceAll("\\", "/"), line: 1 }]);
  });

  test("the bundle never replaces a source file whose name differs only in case", async () => {
    const directory = createScratchDirectory({
      ...PROJECT,
      "src/main.ts": 'import "../Game.Bundle.js";',
      "Game.Bundle.js": "console.log(1) // source",
    });
    expect(await buildJson(directory)).toMatchObject({ ok: false, errors: [{ code: "E154" }] });
    expect(readText(directory, "Game.Bundle.js")).toContain("// source");
  });

  async function buildWhileHolding(file: string, duration: "briefly" | "throughout") {
    const directory = createScratchDirectory({ ...PROJECT, "game.bundle.js": "previous" });
    const scripts = [join(import.meta.dirname, "fixtures/hold-file.ts"), await buildCli()].map(toWindowsPath);
    const result = await nodeRunner.runNode([...scripts, file, duration, "build"], { cwd: directory });
    expect(readdirSync(directory).filter((name) => name.startsWith("."))).toEqual([]);
    return { ...result, bundle: readText(directory, "game.bundle.js") };
  }

  test.each(["game.bundle.js", "project.godot", "src/main.ts"])(
    "build waits while another process has %s open",
    async (file) => {
      expect(await buildWhileHolding(file, "briefly")).toMatchObject({
        exitCode: 0,
        bundle: expect.stringContaining("first"),
      });
    },
  );

  test("a bundle that stays open is reported, and is left intact", async () => {
    expect(await buildWhileHolding("game.bundle.js", "throughout")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/^E158: .*game\.bundle\.js.*open in another program/),
      bundle: "previous",
    });
  });
});
