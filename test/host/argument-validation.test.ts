// Godot validates the arguments of its methods only in debug builds. The host does so in every build.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { runGodot, createScratchProject } from "../support/godot/engine.ts";
import { MAIN_SCENE, createExportPreset } from "../support/godot/exports.ts";
import { createScratchDirectory } from "../support/scratch.ts";

const REJECTED_CALLS = {
  'node.translate("up")': 'Node3D.translate: "offset" (argument 1) must be of type Vector3, received "up".',
  "node.translate(null)": 'Node3D.translate: "offset" (argument 1) must be of type Vector3, received null.',
  'node.rotate(Vector3.UP, "1")': 'Node3D.rotate: "angle" (argument 2) must be of type float, received "1".',
  "node.translate()": "Node3D.translate: too few arguments, expected at least 1, received 0.",
  "node.show(1)": "Node3D.show: too many arguments, expected at most 0, received 1.",
  "node.add_child(new Resource())":
    'Node.add_child: "node" (argument 1) must be of type Node, received an instance of Resource.',
  "node.emit_signal(1, 2)": 'Object.emit_signal: "signal" (argument 1) must be of type StringName, received 1.',
  "node.position = [1, 2, 3]": 'Node3D.position: "value" (argument 1) must be of type Vector3, received a list of 3.',
  "control.position = Vector3.UP":
    'Control.position: "value" (argument 1) must be of type Vector2, received an instance of Vector3.',
  "FileAccess.file_exists(1)": 'FileAccess.file_exists: "path" (argument 1) must be of type String, received 1.',
  "Vector3.UP.dot(1)": 'Vector3.dot: "with" (argument 1) must be of type Vector3, received 1.',
  "Vector2.from_angle({})": 'Vector2.from_angle: "angle" (argument 1) must be of type float, received an object.',
  'new PackedInt32Array().resize("4")':
    'PackedInt32Array.resize: "new_size" (argument 1) must be of type int, received "4".',
  'sqrt("4")': 'sqrt: "x" (argument 1) must be of type float, received "4".',
};

/** The conversions that Godot allows, optional parameters and subclasses. */
const ACCEPTED_CALLS = {
  "(node.translate(new Vector3i(1, 2, 3)), node.position.y)": 2,
  '((node.name = "Parent"), node.add_child(new Node3D()), node.get_child_count())': 1,
  '(node.has_node("Missing") ? 1 : 0)': 0,
  "(new PackedInt32Array([1]).append_array([2, 3]), sqrt(4))": 2,
  "((node.owner = null), node.get_child_count(1.5))": 1,
};

let project: string;
beforeAll(async () => {
  const calls = [...Object.keys(REJECTED_CALLS), ...Object.keys(ACCEPTED_CALLS)];
  const bundle = `const { Control, FileAccess, Node3D, PackedInt32Array, Resource, Vector2, Vector3, Vector3i, sqrt } = require("godot");
    const [node, control] = [new Node3D(), new Control()];
    const results = [${calls.map((call) => `() => ${call}`)}].map((call) => {
      try { return call(); } catch (error) { return error.message; }
    });
    console.log("results " + JSON.stringify(results));
    node.free();
    control.free();`;
  const files = {
    "game.bundle.js": bundle,
    "main.tscn": '[gd_scene format=3]\n[node name="Main" type="Node"]\n',
    "export_presets.cfg": await createExportPreset(),
  };
  project = await createScratchProject({ files, settings: MAIN_SCENE, imported: false });
});

test.each(["debug", "release"])("a %s export rejects invalid arguments, and accepts valid ones", async (build) => {
  const directory = createScratchDirectory();
  const program = join(directory, "game.x86_64");
  expect((await runGodot(project, [`--export-${build}`, "Game", program])).errors).toEqual([]);
  const { errors, stdout } = await runGodot(directory, ["--quit-after", "1"], { program });
  expect(errors).toEqual([]);
  expect(JSON.parse(/^results (.*)/m.exec(stdout)![1])).toEqual([
    ...Object.values(REJECTED_CALLS).map((message) => `E214: ${message}`),
    ...Object.values(ACCEPTED_CALLS),
  ]);
});
