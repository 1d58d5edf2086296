import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/setup/paths.ts";
import { runCli } from "../../support/cli.ts";
import { getGodotPath, runGodot } from "../../support/godot/engine.ts";
import { createScratchDirectory } from "../../support/scratch.ts";

const ADDON = join(ROOT, "addons/godotecs");
const listFiles = (extension: string) =>
  readdirSync(ADDON, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(extension));

test("the add-on has no TypeScript, which godot-ts build would compile with the game's", () => {
  expect(listFiles(".ts").filter((name) => !name.endsWith(".d.ts"))).toEqual([]);
});

test("each script has an instance function with a one-line signature, without which godot-ts generate crashes", () => {
  const signature = /^\s*func\s+\w+\(.*\)(\s*->\s*\w+)?:$/m;
  expect(listFiles(".gd").filter((name) => !signature.test(readFileSync(join(ADDON, name), "utf8")))).toEqual([]);
});

test("godot-ts and godotecs build one project side by side", async () => {
  await getGodotPath();
  const project = createScratchDirectory({
    "project.godot": "config_version=5\n",
    "player.ts": `import { Node } from "godot";
      export default class Player extends Node {
        _ready(): void { console.log(this.get_node("/root/Ecs").call("get_entity_count")); }
      }`,
  });
  expect(await runCli(project, ["init"])).toMatchObject({ exitCode: 0, stderr: "" });
  const { stderr } = await execa(
    process.execPath,
    [join(ROOT, "node_modules/@godot-js/godot-ts/dist/index.js"), "build"],
    { cwd: project },
  );
  expect(stderr).toBe("");

  const output = join(project, ".godot/GodotJS");
  const scripts = readdirSync(output, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js"));
  expect(scripts.sort()).toEqual(["player.js", join("src", "main.js")]);
  expect(readFileSync(join(output, "player.js"), "utf8")).toMatch(/require\("godot"\).*get_entity_count/s);

  expect((await runCli(project, ["build"])).stdout).toBe("game.bundle.js is up to date");
  expect((await runGodot(project, ["--import"])).errors).toEqual([]);
  const { errors, stdout } = await runGodot(project, ["--quit-after", "5"]);
  expect([errors, stdout]).toEqual([[], expect.stringContaining("GodotECS is moving 1600 entities")]);
});
