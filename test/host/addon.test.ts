// The add-on in a user's own project: loading the game, refusing clearly, the editor and exports.
import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { buildGameBundle, findExportTemplates, runGodot, createScratchProject } from "../support/godot/engine.ts";
import { createScratchDirectory, writeFiles } from "../support/scratch.ts";

const MAIN = {
  "main.tscn": `[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n[node name="Main" type="Node"]\nscript = ExtResource("1")\n`,
  "main.gd": `extends Node\nfunc _ready() -> void:\n\tprint("runtime: ", EcsRuntime.get_runtime_name())\n`,
};
const SETTINGS = `[application]\nrun/main_scene="res://main.tscn"`;
const NOT_RESOURCES = { "game/.gdignore": "" };

async function build(project, source, outfile = "game.bundle.js") {
  writeFiles(project, { ...NOT_RESOURCES, "game/main é.ts": source });
  await buildGameBundle({ entry: join(project, "game/main é.ts"), outfile: join(project, outfile) });
}

describe("a game", () => {
  let project;
  beforeAll(async () => void (project = await createScratchProject({ files: MAIN, settings: SETTINGS })));

  /** Plays a few frames with `path` as the bundle's setting. */
  async function play(path, args = []) {
    writeFiles(project, { "override.cfg": path ? `[godotecs]\ngame_bundle="${path}"\n` : "" });
    const run = await runGodot(project, ["--quit-after", "20", ...args]);
    expect(run.exitError).toBeUndefined();
    return run;
  }

  test("with no bundle reports no error", async () => {
    const { errors, stdout } = await play();
    expect(errors).toEqual([]);
    expect(stdout).toMatch(/runtime: (host|godotjs)/);
  });

  test("runs its bundle before the main scene, and logs to Godot's output", async () => {
    await build(project, `console.log("from", { n: 1 }); console.warn("careful"); console.error("bad");`, "my game.js");
    const { errors, stdout } = await play("res://my game.js");
    expect(stdout).toMatch(/from \{ n: 1 \}\nruntime/);
    expect(errors).toEqual([expect.stringMatching(/^WARNING: careful/), expect.stringMatching(/^ERROR: bad/)]);
  });

  test.each([
    ["missing", undefined, /E204: .*"res:\/\/bad.js" is missing.*godotecs build/],
    ["cut short", "var a = {", /E205: .*res:\/\/bad.js.*godotecs build/],
    ["asking for an unknown module", `require("left-pad")`, /E205: .*left-pad/],
  ])("whose bundle is %s reports one error and keeps running", async (_, text, message) => {
    if (text) writeFiles(project, { "bad.js": text });
    const { errors, stdout } = await play("res://bad.js");
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect(stdout).toContain("runtime:");
  });

  test.each([
    ["as it loads", "fail();"],
    ["in a timer", "setTimeout(fail);"],
    ["in a promise", "Promise.resolve().then(fail);"],
  ])("that throws %s reports the TypeScript file and line", async (_, call) => {
    await build(
      project,
      `type Unused = 1;\nfunction fail(): never {\n  throw new Error("Oops");\n}\n${call}`,
      "throws.js",
    );
    const { errors } = await play("res://throws.js");
    expect(errors).toEqual([expect.stringMatching(/Oops[^]*res:\/\/game\/main é.ts:3\b/)]);
  });

  test("forwards a worker's console to Godot's output", async () => {
    const worker = `new (require("node:worker_threads").Worker)('console.error("from afar")', { eval: true })`;
    writeFiles(project, { "worker.js": `${worker}.on("exit", process.exit);` });
    const { errors, exitError } = await runGodot(project, ["--", "--game-bundle=res://worker.js"]);
    expect([errors, exitError]).toEqual([[expect.stringMatching(/^ERROR: from afar/)], undefined]);
  });

  test("can reread its bundle and run it again", async () => {
    writeFiles(project, {
      "again.js": `console.log("first")`,
      "again.gd": `extends SceneTree
func _initialize() -> void:
	FileAccess.open("res://again.js", FileAccess.WRITE).store_string('console.log("second")')
	print(EcsRuntime.load_game())
`,
    });
    const { errors, stdout } = await play("res://again.js", ["--script", "again.gd"]);
    expect(errors).toEqual([]);
    expect(stdout).toMatch(/first\nsecond\ntrue/);
  });

  test("that calls process.exit ends through the engine", async () => {
    writeFiles(project, { "exit.js": `process.on("exit", () => console.log("bye")); setTimeout(process.exit, 0, 3);` });
    const { errors, exitCode, stdout } = await runGodot(project, ["--", "--game-bundle=res://exit.js"]);
    expect([errors, exitCode]).toEqual([[], 3]);
    expect(stdout).toContain("bye");
  });

  test("gets EPIPE from a closed pipe, and its child processes keep the default action of SIGPIPE", async () => {
    await execa("mkfifo", [join(project, "fifo")]);
    writeFiles(project, {
      "pipe.js": `const fs = require("node:fs");
        const reader = fs.openSync("fifo", fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
        const writer = fs.openSync("fifo", "w");
        fs.closeSync(reader);
        try { fs.writeSync(writer, "x"); } catch (error) { console.log(error.code); }
        require("godot").OS.execute("grep", ["SigIgn", "/proc/self/status"], globalThis.output = new (require("godot").GArray)());
        console.log("ignored:", BigInt("0x" + output.get(0).split("\\t")[1].trim()) & (1n << 12n));`,
    });
    const { errors, stdout } = await play("res://pipe.js");
    expect(errors).toEqual([]);
    expect(stdout).toMatch(/EPIPE\nignored: 0n\nruntime/);
  });

  test("on an old Godot reports that an update is required", async () => {
    const check = (hex) => `print("[", EcsRuntime.check_version({"hex": ${hex}, "string": "4.4.1"}), "]")`;
    writeFiles(project, {
      "old.gd": `extends SceneTree\nfunc _initialize():\n\t${check(0x040401)}\n\t${check(0x040500)}\n`,
    });
    expect((await play("", ["--script", "old.gd"])).stdout).toMatch(/\[E200: .*4\.5.*4\.4\.1.*\]\n\[\]/);
  });

  test.each([
    ["no host for its platform", `linux.${process.arch === "x64" ? "x86_64" : process.arch}`, /E201: .*Linux/],
    ["an add-on that is not built", "runtime.js", /E202/],
    ["a corrupt add-on", "host.js", /E203/],
  ])("with %s reports one error and keeps running", async (_, name, message) => {
    const path = join(project, "addons/godotecs/bin", name);
    renameSync(path, `${path}.away`);
    const { errors, stdout } = await play().finally(() => renameSync(`${path}.away`, path));
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect(stdout).toMatch(/runtime: ?$/m);
  });
});

test("the editor enables the plugin, runs the bundle on request, disables it and exits cleanly", async () => {
  const probe = `@tool
extends EditorPlugin
func _enter_tree() -> void:
	if not "probe" in OS.get_cmdline_user_args():
		return
	for _frame in 10:
		await get_tree().process_frame
	for enabled in [true, false, true]:
		EditorInterface.set_plugin_enabled("godotecs", enabled)
		print("autoload: ", ProjectSettings.has_setting("autoload/Ecs"))
	print("loaded: ", EcsRuntime.load_game())
	EditorInterface.get_resource_filesystem().scan()
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	for _frame in 10:
		await get_tree().process_frame
	print("loaded: ", EcsRuntime.load_game())
	ProjectSettings.save()
	get_tree().quit()
`;
  const project = await createScratchProject({
    enabled: false,
    settings: `[editor_plugins]\nenabled=PackedStringArray("res://addons/probe/plugin.cfg")`,
    files: {
      "addons/probe/plugin.cfg": `[plugin]\nname="Probe"\ndescription=""\nauthor=""\nversion="1"\nscript="probe.gd"\n`,
      "addons/probe/probe.gd": probe,
    },
  });
  await build(
    project,
    `import { Engine } from "godot"; setTimeout(() => console.log("editor:", Engine.is_editor_hint()));`,
  );
  const { errors, exitError, stdout } = await runGodot(project, ["--editor", "--", "probe"]);
  expect([errors, exitError]).toEqual([[], undefined]);
  expect(stdout.match(/(autoload|loaded|editor): \w+/g)?.slice(0, 6)).toEqual([
    "autoload: true",
    "autoload: false",
    "autoload: true",
    "loaded: true",
    "editor: true",
    "loaded: true",
  ]);
  expect(readFileSync(join(project, "project.godot"), "utf8")).not.toContain("game_bundle");
});

test("an exported game runs its bundle from the pack, without the project directory", async () => {
  const { release } = await findExportTemplates();
  const preset = `[preset.0]\nname="Linux"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\ninclude_filter=""\nexclude_filter=""\n[preset.0.options]\ncustom_template/release="${release}"\n`;
  const project = await createScratchProject({ files: { ...MAIN, "export_presets.cfg": preset }, settings: SETTINGS });
  await build(
    project,
    `import { Node3D, Vector3, FileAccess } from "godot";
    import { whenReady } from "godotecs/godot";
    whenReady(() => {
      const node = new Node3D();
      node.position = new Vector3(1, 2, 3);
      console.log("y:", node.position.y, FileAccess.file_exists("res://game.bundle.js"));
      node.free();
      throw new Error("Late");
    });`,
  );
  const directory = createScratchDirectory({ "other.js": `console.log("other code")` });
  const program = join(directory, "game.x86_64");
  const exported = await runGodot(project, ["--export-release", "Linux", program]);
  expect([exported.errors, exported.exitError]).toEqual([[], undefined]);
  const hasDebugger = (file) => readFileSync(file).includes(".register_message_capture(");
  expect([join(project, "addons/godotecs/bin/runtime.js"), join(directory, "game.pck")].map(hasDebugger)).toEqual([
    true,
    false,
  ]);
  rmSync(project, { recursive: true });

  const args = ["--quit-after", "5", "--", `--game-bundle=${join(directory, "other.js")}`];
  const { errors, exitError, stdout } = await runGodot(directory, args, { program });
  expect([errors, exitError]).toEqual([[expect.stringMatching(/Late[^]*game\/main é.ts:8/)], undefined]);
  expect(stdout).toMatch(/runtime: host\ny: 2 true/);
});
