import { expect, test } from "vitest";
import { runGodot, createScratchProject } from "../../support/godot/engine.ts";

const TOOL_SCRIPT = `@tool
extends Node

func _ready() -> void:
	for _frame in 60:
		await get_tree().process_frame
	var entity := Ecs.spawn({"Health": {"value": 7}})
	print("@@ ", Ecs.get_field(entity, "Health", "value"), " at tick ", Ecs.get_tick())
	Ecs.destroy(entity)
	Ecs.destroy(entity)
	get_tree().quit()
`;

test("in the editor, Ecs works on the preview world and does not update it", async () => {
  const project = await createScratchProject({
    files: { "tool.gd": TOOL_SCRIPT, "main.tscn": createSceneText("res://tool.gd") },
  });
  const { stdout, errors } = await runGodot(project, ["--editor", "main.tscn"]);
  expect(stdout).toContain("@@ 7.0 at tick 0");
  expect(errors).toEqual([expect.stringContaining('is not alive in the world "preview"')]);
});

function createSceneText(script: string): string {
  return `[gd_scene format=3]
[ext_resource type="Script" path="${script}" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
`;
}
