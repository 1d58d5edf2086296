## As the main loop of a project with no add-on, prints what a frame costs there.
extends SceneTree


## The mean microseconds that the main thread runs for in a frame, without its sleep between frames. Linux only.
static func time_frames(tree: SceneTree, count: int) -> float:
	Engine.max_fps = 60
	await tree.process_frame
	var before := _get_cpu_nanoseconds()
	for _frame: int in count:
		await tree.process_frame
	return (_get_cpu_nanoseconds() - before) / 1000.0 / count


static func _get_cpu_nanoseconds() -> int:
	return FileAccess.open("/proc/self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0).to_int()


func _initialize() -> void:
	await time_frames(self, 30)
	print(await time_frames(self, 120))
	quit()
