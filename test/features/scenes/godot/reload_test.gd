# Hot reload without the editor: the game watches its bundle.
extends "res://test/support/godot/suite.gd"


func replace_in_bundle(old_text, new_text):
	var path = EcsRuntime.game_bundle_path()
	var source = FileAccess.get_file_as_string(path).replace(old_text, new_text)
	FileAccess.open(path + ".new", FileAccess.WRITE).store_string(source)
	DirAccess.rename_absolute(path + ".new", path)


func get_steps():
	return Array(Ecs.query(["Gauge"]).read("Gauge", "step"))


func add_scene():
	var scene = add_node(EcsWorld.new())
	Ecs.spawn({"Gauge": {}})
	return scene


func test_every_world_runs_the_new_code_and_when_ready_does_not_run_again():
	await wait_until(func(): return get_steps() == [1111])
	var scene = add_scene()
	replace_in_bundle("1111", "2222")
	await wait_until(func(): return get_steps() == [2222])
	scene.free()
	await wait_frames(3)
	assert_eq(get_steps(), [2222], "the default world")


func test_after_a_failed_reload_a_new_scene_gets_the_old_code():
	expect_error("E530")
	replace_in_bundle("2222", "missing()")
	await wait_for_error("E530")
	add_scene()
	await wait_until(func(): return get_steps() == [2222])
	replace_in_bundle("missing()", "3333")
	await wait_until(func(): return get_steps() == [3333])
