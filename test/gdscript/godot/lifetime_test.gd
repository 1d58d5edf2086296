## Handles, queries and buffers that outlive a world, a load or a row order.
extends "facade_suite.gd"

const SAVE_PATH := "user://lifetime.save"


func spawn_with_health(value: float) -> Vector2i:
	return Ecs.spawn({"Health": {"value": value}, "LocalTransform": {}})


func replace_world() -> void:
	world.free()
	world = add_node(EcsWorld.new())


func test_a_handle_is_dead_in_another_world():
	var old := spawn_with_health(1)
	var checksum := Ecs.get_checksum()
	replace_world()
	var entity := spawn_with_health(1)
	assert_eq(Ecs.get_checksum(), checksum)
	assert_eq([Ecs.is_alive(old), Ecs.kill(old), Ecs.kill_entity(old.x, old.y)], [false, false, false])
	assert_eq(Ecs.try_get_entity_pos(old.x, old.y), null)
	Ecs.commands.destroy(old)
	await wait_frames(2)
	assert_true(Ecs.is_alive(entity))
	var many := Ecs.spawn_many(100, {"Name": {}})
	assert_true(many.all(Ecs.is_alive))


func test_an_entity_node_returns_a_handle_of_its_own_world():
	var node: EcsEntity3D = add_node(EcsEntity3D.new())
	var entity := node.get_entity()
	add_node(EcsWorld.new())
	spawn_with_health(1)
	assert_eq([node.get_entity(), Ecs.is_alive(entity)], [entity, false])


func test_only_saved_entities_keep_their_handles_in_a_new_world():
	var saved := spawn_with_health(1)
	Ecs.save_world(SAVE_PATH)
	var unsaved := spawn_with_health(2)
	replace_world()
	var replaced := spawn_with_health(3)
	Ecs.load_world(SAVE_PATH)
	spawn_with_health(4)
	assert_eq([saved, unsaved, replaced].map(Ecs.is_alive), [true, false, false])
	assert_eq(Ecs.query(["Health"]).entities()[0], saved)


func test_a_query_term_and_a_buffer_keep_the_world_of_their_handles():
	Ecs.define_relation("lifetime.Follows")
	var followers := Ecs.query([]).related("lifetime.Follows", Ecs.spawn())
	var commands := Ecs.command_buffer()
	var inner: EcsWorld = add_node(EcsWorld.new())
	var target := Ecs.spawn()
	Ecs.relate(Ecs.spawn(), "lifetime.Follows", target)
	assert_eq([followers.count(), Ecs.query([]).related("lifetime.Follows", target).count()], [0, 1])
	var created := commands.spawn({})
	commands.destroy(target)
	commands.playback()
	assert_false(Ecs.is_alive(created))
	inner.free()
	assert_eq([Ecs.is_alive(created), Ecs.get_entity_count()], [true, 2])


func test_a_load_discards_commands_and_refreshes_spatial_indexes():
	Ecs.save_world(SAVE_PATH)
	var commands := Ecs.command_buffer()
	commands.destroy(spawn_with_health(1))
	var index := Ecs.query(["LocalTransform"]).spatial_index()
	Ecs.load_world(SAVE_PATH)
	var entity := Ecs.spawn(components_at(50))
	commands.playback()
	assert_eq([Ecs.is_alive(entity), index.within_radius(Vector3.ZERO, 1.0)], [true, []])


func test_a_load_in_a_signal_handler_ends_the_emission():
	Ecs.save_world(SAVE_PATH)
	var handler := func(_index, _version): Ecs.load_world(SAVE_PATH)
	Ecs.signals.entity_died.connect(handler)
	for entity in Ecs.spawn_many(3, {}):
		Ecs.signals.enqueue_death(entity)
	assert_eq(Ecs.signals.emit_pending(), 1)
	Ecs.signals.entity_died.disconnect(handler)


func test_a_stale_column_is_rejected_whatever_happened_since():
	var query := Ecs.query(["Health"])
	var reorder := func():
		Ecs.destroy(query.entities()[0])
		spawn_with_health(9)
	var change_world := func():
		replace_world()
		for value in [1, 2, 3]:
			spawn_with_health(value)
	for change: Callable in [reorder, Ecs.load_world.bind(SAVE_PATH), change_world]:
		query.destroy_all()
		for value in [4, 5, 6]:
			spawn_with_health(value)
		Ecs.save_world(SAVE_PATH)
		var stale: PackedFloat32Array = query.read("Health", "value")
		stale[0] = 50
		change.call()
		await wait_frames(2)
		var current: PackedFloat32Array = query.read("Health", "value")
		expect_error("E237")
		assert_false(query.write("Health", "value", stale))
		assert_eq(query.read("Health", "value"), current)
		assert_true(query.write("Health", "value", current))


func test_a_copy_of_a_stale_column_is_rejected_but_a_uniform_list_is_not():
	var query := Ecs.query(["Health"])
	var first := spawn_with_health(1)
	spawn_with_health(2)
	var copy := Array(query.read("Health", "value"))
	Ecs.destroy(first)
	spawn_with_health(3)
	query.read("Health", "max")
	expect_error("E237")
	assert_false(query.write("Health", "value", copy))
	assert_true(query.write("Health", "value", [7.0, 7.0]))


func replace_first_match(query: EcsQuery, health: float) -> void:
	Ecs.destroy(query.entities()[0])
	spawn_with_health(health)


func test_a_stale_copy_is_rejected_after_another_read():
	# The frames to wait, the field to read again, and whether the copy is modified.
	for case in [[0, "value", true], [2, "max", true], [2, "value", false]]:
		var query := Ecs.query(["Health"])
		query.destroy_all()
		for value in [1, 2, 3]:
			spawn_with_health(value)
		var copy: PackedFloat32Array = query.read("Health", "value").duplicate()
		if case[2]:
			copy[1] = 50
		replace_first_match(query, 9)
		if case[0] > 0:
			await wait_frames(case[0])
		query.read("Health", case[1])
		expect_error("E237")
		assert_false(query.write("Health", "value", copy), str(case))
		assert_eq(Array(query.read("Health", "value")), [3.0, 2.0, 9.0])


func test_each_of_many_stale_arrays_is_rejected_even_if_it_was_written_before():
	var query := Ecs.query(["Health"])
	for value in [1, 2, 3]:
		spawn_with_health(value)
	var history := []
	for index in 12:
		history.append(query.read("Health", "value"))
		if index % 2 == 0:
			assert_true(query.write("Health", "value", history[-1]))
		replace_first_match(query, 10 + index)
	await wait_frames(2)
	for stale in history:
		query.read("Health", "value")
		expect_error("E237")
		assert_false(query.write("Health", "value", stale))


func test_a_list_derived_from_a_current_read_is_accepted_after_unwritten_reads_in_earlier_frames():
	var query := Ecs.query(["Health"])
	for value in [1, 2, 3]:
		spawn_with_health(value)
	for index in 6:
		var halved := Array(query.read("Health", "value")).map(func(value): return value / 2)
		if index % 3 == 2:
			assert_true(query.write("Health", "value", halved))
		replace_first_match(query, 10 + index)
		await wait_frames(2)


func test_a_query_may_precede_its_definitions():
	var query := Ecs.query(["lifetime.Latecomer", "LocalTransform"])
	var filtered := query.absent(["lifetime.Shield"])
	var index := query.spatial_index()
	Ecs.define_component("lifetime.Latecomer")
	Ecs.define_component("lifetime.Shield")
	var entity := Ecs.spawn({"lifetime.Latecomer": {}, "LocalTransform": {}})
	assert_eq([query.count(), filtered.count(), index.nearest(Vector3.ZERO)], [1, 1, [entity]])


func test_a_query_of_an_undefined_name_reports_it_once_when_used():
	var query := Ecs.query(["lifetime.NeverDefined"])
	expect_error("E231")
	assert_eq([query.count(), query.entities()], [0, []])


func test_the_time_scale_applies_in_full():
	var elapsed := [0.0]
	Ecs.set_singleton("FixedConfig", {"target_hz": 1.0, "max_substeps": 1})
	Ecs.add_system("clock", func(delta: float): elapsed[0] += delta)
	Engine.time_scale = 1000.0
	await wait_frames(5)
	Engine.time_scale = 1.0
	assert_near(float(Ecs.get_tick()), elapsed[0], 1.01)


func test_a_resource_field_rejects_a_script_by_every_route():
	var path: String = get_script().resource_path
	Ecs.define_component("lifetime.Skin", {"file": null})
	Ecs.define_buffer("lifetime.Skins", {"file": null})
	Ecs.define_component("lifetime.Tools", {"files": {"type": "resource", "length": 1, "transient": true}})
	var entity := Ecs.spawn({"lifetime.Skin": {}, "lifetime.Tools": {"files": [path]}})
	expect_error("E232", 7)
	Ecs.set_field(entity, "lifetime.Skin", "file", path)
	Ecs.spawn({"lifetime.Skin": {"file": get_script()}})
	Ecs.spawn_many(1, {"lifetime.Skin": {"file": [path]}})
	Ecs.query(["lifetime.Skin"]).write("lifetime.Skin", "file", [path])
	Ecs.push_buffer(entity, "lifetime.Skins", {"file": path})
	Ecs.commands.set_component(entity, "lifetime.Skin", {"file": path})
	Ecs.define_component("lifetime.Default", {"file": get_script()})
	assert_true(Ecs.save_world(SAVE_PATH))
