extends SceneTree
## For each line of input, runs for a while and prints the mean time of a frame. Each frame has one fixed step.

const MEASURE_US := 600_000


func _initialize() -> void:
	await process_frame
	OS.low_processor_usage_mode_sleep_usec = 0
	var drawn := EcsMultiMesh3D.new()
	drawn.mesh = BoxMesh.new()
	root.add_child(drawn)
	while OS.read_string_from_stdin():
		var metrics := {"frame": await _frame_time(MEASURE_US), "entities": root.get_node("Ecs").get_entity_count()}
		print("metrics ", JSON.stringify(metrics))
	quit()


func _frame_time(duration: int) -> float:
	var start := Time.get_ticks_usec()
	var frames := 0
	while Time.get_ticks_usec() - start < duration:
		await process_frame
		frames += 1
	return float(Time.get_ticks_usec() - start) / frames
