# @args --fixed-fps 50
extends "res://test/support/godot/suite.gd"

var _get_state: Callable = Engine.get_meta("state")


func test_the_default_world_is_updated_once_a_frame() -> void:
	assert_eq(await _count_updates(5), 5)
	assert_eq(_get_state.call().ready, 1)


func test_pausing_the_tree_pauses_the_world() -> void:
	get_tree().paused = true
	assert_eq(await _count_updates(3), 0)
	get_tree().paused = false
	assert_eq(await _count_updates(3), 3)


func test_the_time_scale_applies() -> void:
	await wait_frames(2)
	assert_near(_get_state.call().delta, 0.02)
	Engine.time_scale = 0.25
	await wait_frames(2)
	assert_near(_get_state.call().delta, 0.005)


func test_a_system_error_is_printed_once_and_other_systems_keep_running() -> void:
	var source := FileAccess.get_file_as_string("res://test/runtime/godot/driver_test.ts")
	expect_error("driver_test.ts:%d" % source.left(source.find("broke")).split("\n").size())
	_get_state.call({"throws": true})
	assert_eq(await _count_updates(5), 5)
	_get_state.call({"throws": false})


func test_a_pushed_world_runs_instead_of_the_default() -> void:
	var default_name: String = _get_state.call().world
	assert_true(Engine.get_meta("use_level").call(true))
	assert_eq(await _count_updates(2), 2)
	assert_eq(_get_state.call().world, "level")
	assert_false(Engine.get_meta("use_level").call(false))
	await wait_frames()
	assert_eq(_get_state.call().world, default_name)


func _count_updates(count: int) -> int:
	var before: int = _get_state.call().updates
	await wait_frames(count)
	return _get_state.call().updates - before
