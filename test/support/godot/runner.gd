@tool
## Runs the tests that run-suite.ts names, each on a new instance of the test script.
extends SceneTree

const Suite := preload("suite.gd")

var _finished: Array[String] = []


func _initialize() -> void:
	# Autoloads become ready on the first frame.
	await process_frame
	var plan: Dictionary = {}
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--suite="):
			plan = JSON.parse_string(argument.trim_prefix("--suite="))
	var script: GDScript = load(plan.script)
	if script == null or not script.can_instantiate():
		quit(1)
		return
	for test: String in plan.tests:
		await _run_test(script, test, plan.timeout_seconds)
	Suite.send_report({"kind": "done"})
	quit()


func _run_test(script: GDScript, test: String, timeout_seconds: float) -> void:
	Suite.send_report({"kind": "start", "name": test})
	var suite: Suite = script.new()
	suite.error_log = Suite.ErrorLog.new()
	OS.add_logger(suite.error_log)
	root.add_child(suite)
	var deadline := Time.get_ticks_msec() + timeout_seconds * 1000.0
	# Deferred to start with an empty stack, as QuickJS counts GDScript's frames against its own limit.
	_call_test.call_deferred(suite, test)
	while test not in _finished and Time.get_ticks_msec() < deadline:
		await process_frame
	if test not in _finished:
		suite.fail("Still waiting after %s s" % timeout_seconds)
	elif suite.assertion_count == 0:
		suite.fail("Asserts nothing")
	OS.remove_logger(suite.error_log)
	suite.queue_free()
	paused = false
	Engine.time_scale = 1.0
	# Freeing the nodes that the test left may print errors, which belong to the test.
	await process_frame
	await process_frame
	Suite.send_report({"kind": "end", "name": test})


func _call_test(suite: Suite, test: String) -> void:
	await suite.call("before_each")
	await suite.call(test)
	await suite.call("after_each")
	_finished.append(test)
