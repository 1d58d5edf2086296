## Compiles each script named in the user arguments. Godot prints its errors.
extends SceneTree


func _initialize() -> void:
	var paths := OS.get_cmdline_user_args()
	for path: String in paths:
		load(path)
	print("Compiled %d scripts" % paths.size())
	quit()
