extends "res://test/support/godot/suite.gd"


func write_file(path, bytes):
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_buffer(bytes)
	file.close()


func test_both_formats_round_trip():
	Ecs.define_component("Label", {"text": ""})
	for path in ["user://new directory/slot é.save", "user://slot.JSON"]:
		var hero = Ecs.spawn({"LocalTransform": {"pos": Vector3(1, 2, 3)}, "Label": {"text": "Zoë 🐉"}})
		var killed = Ecs.spawn({"Health": {}})
		Ecs.kill_entity(killed.x, killed.y)
		assert_true(Ecs.save_world(path))
		var checksum = Ecs.get_checksum()
		Ecs.spawn_many(500, {"Health": {}})
		await wait_frames(2)
		Ecs.kill_entity(hero.x, hero.y)
		assert_true(Ecs.load_world(path))
		assert_eq(Ecs.get_checksum(), checksum)
		await wait_frames(2)
		assert_eq(Ecs.get_component(hero, "Label").text, "Zoë 🐉")
		assert_false(Ecs.is_alive(killed))
	assert_eq(JSON.parse_string(FileAccess.get_file_as_string("user://slot.JSON")).format, "godotecs-save")


func test_invalid_files_and_paths_leave_the_world_unchanged():
	Ecs.spawn({"Health": {}})
	Ecs.save_world("user://good.save")
	var valid_bytes = FileAccess.get_file_as_bytes("user://good.save")
	var checksum = Ecs.get_checksum()
	write_file("user://short.save", valid_bytes.slice(0, 100))
	write_file("user://empty.save", PackedByteArray())
	for case in [["user://short.save", "E402"], ["user://empty.save", "E401"], ["user://no.save", "E409"], [7, "E016"]]:
		expect_error(case[1])
		assert_false(Ecs.load_world(case[0]))
	expect_error("E408")
	assert_false(Ecs.save_world("xyz://slot.save"))
	assert_eq(Ecs.get_checksum(), checksum)


func test_a_uid_that_resolves_to_a_script_is_rejected():
	Ecs.define_component("Skin", {"look": load("res://test/features/scenes/godot/fixtures/tank-1.tres")})
	var uid = ResourceUID.id_to_text(ResourceLoader.get_resource_uid("res://addons/godotecs/entity_scene.gd"))
	expect_error("a script")
	assert_eq(Ecs.spawn({"Skin": {"look": uid}}), Vector2i(-1, 0))
	assert_true(Ecs.save_world("user://skin.save"))


func test_the_same_seed_produces_the_same_checksums_as_in_node():
	var expected = JSON.parse_string(FileAccess.get_file_as_string("res://test/serialization/fixtures/checksums.json"))
	assert_eq(Ecs.get_singleton("Replay").checksums, " ".join(expected))


func test_a_save_that_was_interrupted_at_any_step_loads():
	assert_false(FileAccess.file_exists("user://interrupted-3.save"))
	var labels = []
	for step in 5:
		assert_true(Ecs.load_world("user://interrupted-%d.save" % step))
		labels.append(Ecs.get_singleton("Slot").label)
	assert_eq(labels, ["old", "old", "old", "new", "new"])
	assert_true(FileAccess.file_exists("user://interrupted-3.save"))
