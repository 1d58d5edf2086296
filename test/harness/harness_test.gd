# @setting physics/common/physics_ticks_per_second = 30
extends "res://test/support/godot/suite.gd"


func test_frames_can_be_awaited():
	var before = Engine.get_process_frames()
	await wait_frames(3)
	assert_eq(Engine.get_process_frames() - before, 3)


func test_settings_apply():
	assert_eq(Engine.physics_ticks_per_second, 30)


func test_declared_errors_pass():
	expect_error("on purpose", 2)
	push_error("on purpose")
	push_error("on purpose")


func test_the_script_beside_the_file_is_the_game_bundle():
	assert_eq(Engine.get_meta("harness_bundle"), "ran")
