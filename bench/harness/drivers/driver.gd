## Serves the requests that contender.ts describes. The contender is a Node with setup(params), run() and result().
## Each of them may await. With no contender named, the game's bundle does the serving.
extends SceneTree


func _initialize() -> void:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--contender="):
			await process_frame
			var script: GDScript = load(argument.trim_prefix("--contender=").uri_decode())
			if script != null and script.can_instantiate():
				await _serve(script.new())
			quit()


func _serve(contender: Node) -> void:
	root.add_child(contender)
	await contender.call("setup", JSON.parse_string(OS.get_environment("BENCH_PARAMS")))
	var entry := OS.get_environment("BENCH_ENTRY")
	var operation := Callable(contender, "run" if entry == "default" else entry)
	var reply := {}
	while true:
		print("@@bench ", JSON.stringify(reply, "", false, true))
		var request := OS.read_string_from_stdin(256).strip_edges().split(" ", false)
		if request.is_empty():
			break
		if request[0] == "result":
			reply = {"result": await contender.call("result")}
			continue
		reply = {"times": await _repeat(operation, request[1].to_float(), request[2].to_int())}
		if contender.has_method("metric"):
			reply.metric = await contender.call("metric")
	contender.free()


func _repeat(operation: Callable, duration: float, batch: int) -> Array[int]:
	var times: Array[int] = []
	var end := Time.get_ticks_usec() + duration / 1000.0
	while times.is_empty() or Time.get_ticks_usec() < end:
		var start := Time.get_ticks_usec()
		for _run: int in batch:
			await operation.call()
		times.append((Time.get_ticks_usec() - start) * 1000)
	return times
