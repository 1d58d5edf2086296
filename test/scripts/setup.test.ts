import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, describe, expect, test, vi } from "vitest";
import { findCompiler } from "../../scripts/setup/tools.ts";
import { startDisplay } from "../../scripts/setup/display.ts";
import { findGodot } from "../../scripts/setup/godot.ts";
import { findLibnode } from "../../scripts/setup/libnode.ts";
import { getGodotPath } from "../support/godot/engine.ts";
import { pretendNodeVersion } from "../support/node-version.ts";
import { createScratchDirectory } from "../support/scratch.ts";

afterEach(() => void vi.unstubAllEnvs());

const runNode = (args: string[], env = {}) => execa(process.execPath, args, { env, reject: false });

function createFakeGodot(body: string) {
  const path = join(createScratchDirectory({ godot: `#!/bin/sh\n${body}\n` }), "godot");
  chmodSync(path, 0o755);
  return path;
}

describe("a setup error is one message and exit code 1", () => {
  const matchFailure = (message: RegExp) => ({ exitCode: 1, stdout: "", stderr: expect.stringMatching(message) });

  test.each(["start.ts", "test.ts", "build.ts", "godot.js"])("%s with no Godot", async (command) => {
    expect(await runNode([`scripts/${command}`], { GODOT: "/no/such/godot" })).toMatchObject(
      matchFailure(/^E180: .*set GODOT.*$/),
    );
  });

  test.each([
    ["echo 4.4.1.stable.official", /^E181: .*Godot 4\.4, which is too old.*$/],
    ["echo 3.6.stable.official", /^E181: .*Godot 3\.6.*$/],
    ["echo hello", /^E180: .*does not print a Godot version.*$/],
  ])("a Godot that does %s", async (body, message) => {
    expect(await runNode(["scripts/start.ts"], { GODOT: createFakeGodot(body) })).toMatchObject(matchFailure(message));
  });

  test("no compiler", async () => {
    expect(await runNode(["scripts/start.ts"], { CXX: "no-such-compiler" })).toMatchObject(
      matchFailure(/^(.*Waiting.*\n)?E184: .*set CXX.*$/),
    );
  });

  test("no libnode", async () => {
    expect(await runNode(["scripts/start.ts"], { LIBNODE: createScratchDirectory() })).toMatchObject(
      matchFailure(/^(.*Waiting.*\n)?E183: .*unset it.*$/),
    );
  });

  test.each(["--fast", "--frames", "--frames=0", "--frames=1.5", "--entities=-3", "--entities=99999999", "swarm"])(
    "npm start -- %s",
    async (flag) =>
      expect(await runNode(["scripts/start.ts", flag])).toMatchObject(matchFailure(/^E190: .*--help"\.$/)),
  );
});

test.each(["start", "test"])("npm %s on an older Node names the required version", async (script) => {
  const { exitCode, stderr } = await execa("npm", [script, "--silent"], {
    env: pretendNodeVersion("20.19.0"),
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringMatching(/^E193: .*needs Node 26 or later.* is v20\.19\.0\..*$/),
  ]);
});

test("with nothing on PATH, each error names the tool to install", async () => {
  for (const name of ["GODOT", "CXX", "LIBNODE"]) vi.stubEnv(name, "");
  vi.stubEnv("PATH", createScratchDirectory());
  await expect(findGodot()).rejects.toThrow(/E180.*Download Godot/);
  await expect(findCompiler()).rejects.toThrow(/E184.*apt install g\+\+/);
  await expect(startDisplay()).rejects.toThrow(/E188.*apt install xvfb/);
});

test("libnode is accepted only with headers of its own version", async () => {
  const header = { "include/node/node_version.h": "#define NODE_MAJOR_VERSION 22\n#define NODE_MODULE_VERSION 127\n" };
  vi.stubEnv("LIBNODE", createScratchDirectory({ ...header, "lib/x86_64-linux-gnu/libnode.so.127": "" }));
  expect(await findLibnode()).toMatchObject({
    library: expect.stringMatching(/libnode\.so\.127$/),
    isRelocatable: false,
  });
  vi.stubEnv("LIBNODE", createScratchDirectory({ ...header, "lib/libnode.so.108": "" }));
  await expect(findLibnode()).rejects.toThrow("E183");
});

test("npm run godot passes arguments and the exit code through", async () => {
  await getGodotPath();
  const script = "extends SceneTree\nfunc _initialize():\n\tprint(OS.get_cmdline_user_args())\n\tquit(7)\n";
  const path = join(createScratchDirectory({ "main.gd": script }), "main.gd");
  const { exitCode, stdout } = await runNode(["scripts/godot.js", "--headless", "-s", path, "--", "a b"]);
  expect([exitCode, stdout.split("\n").at(-1)]).toEqual([7, '["a b"]']);
});

describe("the tool cache", () => {
  const installTool = (cache: string, interruption: string) =>
    runNode(
      [
        "--input-type=module",
        "--eval",
        `import { ensureCached } from "./scripts/setup/cache.ts";
         import fs from "node:fs";
         const directory = await ensureCached("tool", async (staging) => {
           console.log("installing");
           fs.mkdirSync(staging);
           fs.writeFileSync(staging + "/file", "partial");
           ${interruption};
           fs.writeFileSync(staging + "/file", "complete");
         });
         console.log(fs.readFileSync(directory + "/file", "utf8"));`,
      ],
      { GODOTECS_CACHE: cache },
    );

  test("an interrupted install is repeated, and leaves no temporary files", async () => {
    const cache = createScratchDirectory();
    expect((await installTool(cache, 'process.kill(process.pid, "SIGKILL")')).signal).toBe("SIGKILL");
    expect((await installTool(cache, "")).stdout).toBe("installing\ncomplete");
    expect(readdirSync(cache)).toEqual(["tool"]);
    expect(readFileSync(join(cache, "tool/file"), "utf8")).toBe("complete");
  });

  test("of several at once, one installs and all get the complete entry", async () => {
    const cache = createScratchDirectory();
    const runs = await Promise.all(
      [1, 2, 3].map(() => installTool(cache, "await new Promise((resolve) => setTimeout(resolve, 400))")),
    );
    expect(runs.map(({ stdout }) => stdout).sort()).toEqual(["complete", "complete", "installing\ncomplete"]);
  });

  test("an unwritable cache is an error that names GODOTECS_CACHE", async () => {
    const { stderr } = await installTool(join(createScratchDirectory({ file: "" }), "file/cache"), "");
    expect(stderr).toMatch(/E186.*Set GODOTECS_CACHE/);
  });
});
