import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { createScratchProject, runGodot } from "../../support/godot/engine.ts";
import { writeFiles } from "../../support/scratch.ts";

/** Saved by the editor with the add-on 0.1.0, which had these scripts in bridges/. */
const SCENE = readFileSync(join(import.meta.dirname, "fixtures/bridges-0.1.0.tscn"), "utf8");
const MOVED_SCRIPTS = [
  "features/audio/audio_bridge.gd",
  "features/node-links/ecs_links.gd",
  "features/signals/ecs_signals.gd",
  "features/navigation/nav_bridge.gd",
  "features/physics/physics_bridge.gd",
];
const MAIN_SCRIPT = `extends Node

func _ready() -> void:
	var level: Node = load("res://level.tscn").instantiate()
	for child in level.get_children():
		print("@@ ", child.get_script().resource_path.trim_prefix("res://addons/godotecs/"))
	level.free()
	get_tree().quit()
`;
const MAIN_SCENE = `[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
`;

test("init upgrades an add-on with scripts at former paths, and a scene that names those paths opens", async () => {
  const project = await createScratchProject({
    imported: false,
    files: { "level.tscn": SCENE, "main.gd": MAIN_SCRIPT, "main.tscn": MAIN_SCENE },
  });
  const addon = join(project, "addons/godotecs");
  const autoload = readFileSync(join(addon, "ecs.gd"), "utf8");
  mkdirSync(join(addon, "bridges"));
  for (const name of MOVED_SCRIPTS.flatMap((script) => [script, `${script}.uid`])) {
    renameSync(join(addon, name), join(addon, "bridges", basename(name)));
  }
  const userFiles = { "custom.gd": "extends Node\n", "custom.gd.uid": "uid://b5x3k1m7q2w4e\n" };
  writeFiles(addon, { ...userFiles, "ecs.gd": `${autoload}# Outdated\n` });
  // Godot caches the former paths of the classes and the uids.
  expect((await runGodot(project, ["--import"])).errors).toEqual([]);

  expect(await runCli(project, ["init"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Upgraded addons/godotecs"),
  });
  expect(existsSync(join(addon, "bridges"))).toBe(false);
  expect(readFileSync(join(addon, "ecs.gd"), "utf8")).toBe(autoload);
  for (const [name, text] of Object.entries(userFiles)) expect(readFileSync(join(addon, name), "utf8")).toBe(text);

  expect((await runGodot(project, ["--import"])).errors).toEqual([]);
  const { stdout, errors } = await runGodot(project, ["main.tscn"]);
  expect(stdout.match(/(?<=@@ ).*/g)).toEqual(MOVED_SCRIPTS);
  expect(errors).toEqual([]);
});
