import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/setup/paths.ts";
import { runGodot, createScratchProject } from "../support/godot/engine.ts";

const BOT = `extends Node
func _ready():
	get_window().size = Vector2i(1152, 648)
	var pointer := Vector2(900, 200)
	var move := InputEventMouseMotion.new()
	move.position = pointer
	get_viewport().push_input.call_deferred(move, true)
	for frame in 240:
		await get_tree().process_frame
	var flies := Ecs.query(["LocalTransform", "Firefly"])
	var orbits = flies.read("Firefly", "orbit")
	var positions = flies.read("LocalTransform", "pos")
	var orbit_error := 0.0
	var caught_count := 0
	for i in positions.size():
		var distance := Vector2(positions[i].x, positions[i].y).distance_to(pointer)
		orbit_error += absf(distance - orbits[i]) / positions.size()
		caught_count += int(distance <= 110)
	var drawn = get_tree().current_scene.get_node("Lights").get_drawn_count()
	var click := InputEventMouseButton.new()
	click.position = pointer
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click, true)
	await get_tree().process_frame
	print(JSON.stringify({"orbit_error": orbit_error, "drawn": drawn, "caught_count": caught_count, "remaining": flies.count()}))
	get_tree().quit()
`;

test("the fireflies follow the pointer, and a click catches those near it", async () => {
  const files = { "bot.gd": BOT, "override.cfg": '[autoload]\nBot="*res://bot.gd"\n' };
  const project = await createScratchProject({ from: join(ROOT, "examples/fireflies"), files });
  const { stdout, errors } = await runGodot(project, ["--fixed-fps", "60"]);
  expect(errors).toEqual([]);
  const { orbit_error, drawn, caught_count, remaining } = JSON.parse(stdout.split("\n").at(-1));
  expect(orbit_error).toBeLessThan(60);
  expect(drawn).toBeGreaterThan(0);
  expect(caught_count).toBeGreaterThan(100);
  expect(remaining).toBe(50_000 - caught_count);
});
