extends Node

const FrameClock := preload("frame_clock.gd")

var _bare := 0.0
var _last := 0.0


func setup(_params: Dictionary) -> void:
	var project := DirAccess.create_temp("bare")
	var directory := project.get_current_dir()
	FileAccess.open(directory.path_join("project.godot"), FileAccess.WRITE)
	project.copy(ProjectSettings.globalize_path((FrameClock as Script).resource_path), directory.path_join("clock.gd"))
	var output := []
	OS.execute(OS.get_executable_path(), ["--headless", "--no-header", "--path", directory, "-s", "clock.gd"], output)
	_bare = str(output[0]).to_float()
	await FrameClock.time_frames(get_tree(), 30)


func run() -> void:
	_last = await FrameClock.time_frames(get_tree(), 30)


func metric() -> float:
	return _last - _bare


func result() -> Dictionary:
	return {"ticked": Ecs.get_tick() > 0, "compared": _bare > 0}
