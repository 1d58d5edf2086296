extends "facade_suite.gd"

const ICON := "res://test/gdscript/godot/gradient.tres"


func test_the_example_in_the_help_runs():
	Ecs.define_component("Spin", {"speed": 1.0})
	var e := Ecs.spawn({"LocalTransform": {"pos": Vector3(1, 2, 3)}, "Spin": {}})
	assert_true(Ecs.add_job("rise", ["LocalTransform", "Spin"], "(t, s, dt) => { t.pos.y += s.speed * dt; }"))
	var positions: PackedVector3Array = Ecs.query(["LocalTransform", "Spin"]).read("LocalTransform", "pos")
	assert_eq(positions, PackedVector3Array([Vector3(1, 2, 3)]))
	await wait_until(func(): return Ecs.get_entity_pos(e.x, e.y).y > 2)


func test_every_kind_of_field_keeps_its_value_and_its_type():
	var defaults := {
		"flag": true, "whole": 3, "real": 2.0, "text": "a", "v2": Vector2(1, 2), "v3": Vector3(1, 2, 3),
		"v4": Vector4(1, 2, 3, 4), "turn": Quaternion.IDENTITY, "tint": Color.RED, "other": Ecs.NONE,
		"look": null, "slots": [0.0, 0.0],
	}
	var specs := {"big": {"type": "u32"}, "fine": {"type": "f64", "default": 1}, "mode": {"values": ["a", "b"]}}
	assert_true(Ecs.define_component("Everything", defaults.merged(specs)))
	var e := Ecs.spawn({"Everything": {}})
	assert_eq(var_to_str(Ecs.get_component(e, "Everything")), var_to_str(defaults.merged({"big": 0, "fine": 1.0, "mode": "a"})))
	var values := {
		"flag": false, "whole": -7, "real": 4.0, "text": "héllo 🎮", "v2": Vector2(3, 4), "v3": Vector3.UP,
		"v4": Vector4.ONE, "turn": Quaternion(0, 1, 0, 0), "tint": Color(0.5, 0.25, 1, 0), "other": e,
		"look": load(ICON), "slots": [1.0, 2.5], "big": 4294967295, "fine": 0.1, "mode": "b",
	}
	assert_true(Ecs.set_component(e, "Everything", values))
	var read := Ecs.get_component(e, "Everything")
	assert_eq(read, values)
	for field in values:
		assert_eq(typeof(read[field]), typeof(values[field]), field)
		assert_eq(typeof(Ecs.get_field(e, "Everything", field)), typeof(values[field]), field)
		assert_eq(Ecs.get_field(e, "Everything", field), values[field], field)


func test_alternative_value_representations_are_accepted():
	Ecs.define_component("Loose", {"mode": {"values": ["a", "b"]}, "look": null, "slots": PackedInt32Array([0, 0])})
	var e := Ecs.spawn({&"Loose": {mode = 1, look = ICON, slots = PackedInt32Array([4])}})
	assert_eq(Ecs.get_component(e, &"Loose"), {"mode": "b", "look": load(ICON), "slots": [4, 0]})


func test_fields_from_typescript_are_snake_case():
	var e := Ecs.spawn({"NavRequest": {"request_id": 5, "pending": false}})
	assert_eq(Ecs.get_component(e, "NavRequest"), {"target": Vector3.ZERO, "request_id": 5, "pending": false})


func test_components_are_added_and_removed():
	Ecs.define_component("Marked")
	var e := Ecs.spawn({"Health": {"value": 5}})
	Ecs.add_component(e, "Health", {"value": 9})
	Ecs.set_component(e, "Health", {"max": 7})
	Ecs.set_component(e, "Marked")
	assert_eq(Ecs.get_component(e, "Health"), {"value": 5, "max": 7})
	assert_eq(Ecs.get_component_names(e), PackedStringArray(["Health", "Marked"]))
	assert_eq([Ecs.remove_component(e, "Marked"), Ecs.remove_component(e, "Marked")], [true, false])
	assert_false(Ecs.has_component(e, "Marked"))


func test_a_kill_is_deferred_until_the_flush_and_applied_once():
	var e := Ecs.spawn()
	assert_true(Ecs.kill_entity(e.x, e.y))
	assert_true(Ecs.kill(e))
	assert_true(Ecs.is_alive(e))
	assert_eq([Ecs.flush_kills(), Ecs.flush_kills()], [1, 0])
	var next := Ecs.spawn()
	assert_eq(next, Vector2i(e.x, e.y + 1))
	assert_false(Ecs.kill_entity(e.x, e.y))
	assert_false(Ecs.kill_entity(-1, 0))
	Ecs.kill(next)
	await wait_frames(2)
	assert_eq(Ecs.get_entity_count(), 0)


func test_positions_check_index_and_version():
	var e := Ecs.spawn(components_at(1, 2, 3))
	var without_transform := Ecs.spawn()
	assert_eq([Ecs.get_entity_pos(e.x, e.y), Ecs.try_get_entity_pos(e.x, e.y)], [Vector3(1, 2, 3), Vector3(1, 2, 3)])
	for handle in [Vector2i(e.x, e.y + 1), without_transform, Ecs.NONE, Vector2i(1 << 24, 1)]:
		assert_eq([Ecs.get_entity_pos(handle.x, handle.y), Ecs.try_get_entity_pos(handle.x, handle.y)], [Vector3.ZERO, null])
	Ecs.teleport(e, Vector3.UP)
	assert_eq(Ecs.get_entity_pos(e.x, e.y), Vector3.UP)


func test_singletons_are_stored_and_the_clock_tracks_the_tick():
	assert_eq([Ecs.get_physics_hz(), Ecs.get_lod_bias()], [60, 1.0])
	Ecs.set_singleton("QualityConfig", {"physics_hz": 30, "lod_bias": 0.5})
	assert_eq([Ecs.get_physics_hz(), Ecs.get_lod_bias()], [30, 0.5])
	Ecs.define_singleton("Score", {"points": 0, "best": 10})
	assert_false(Ecs.has_singleton("Score"))
	Ecs.set_singleton("Score", {"points": 3})
	assert_eq(Ecs.get_singleton("Score"), {"points": 3, "best": 10})
	await wait_until(func(): return Ecs.get_tick() >= 2)
	assert_eq(Ecs.get_singleton("BridgeClock").tick, Ecs.get_tick())


func test_spawn_many_takes_a_value_for_each_entity():
	Ecs.spawn(components_at(-1).merged({"Name": {}}))
	var positions := PackedVector3Array(range(3000).map(func(i): return Vector3(i, 0, -i)))
	var names := range(3000).map(str)
	var entities := Ecs.spawn_many(3000, {"LocalTransform": {"pos": positions, "scale": 2}, "Name": {"value": names}})
	assert_eq(entities.size(), 3000)
	for i in [0, 1, 400, 2999]:
		assert_eq(Ecs.get_component(entities[i], "LocalTransform"), {"pos": positions[i], "rot": Quaternion.IDENTITY, "scale": 2})
		assert_eq(Ecs.get_field(entities[i], "Name", "value"), str(i))
	assert_eq(Ecs.spawn_many(0), [])


func test_an_observer_sees_each_entitys_own_value_from_spawn_many():
	var received := []
	Ecs.on_add("Health", func(e): received.append(Ecs.get_field(e, "Health", "value")))
	Ecs.spawn_many(3, {"Health": {"value": PackedFloat32Array([1, 2, 3])}})
	assert_eq(received, [1, 2, 3])


func test_prefabs_are_instantiated_and_destroyed_with_their_children():
	var prefab := Ecs.spawn({"Prefab": {}, "Health": {"value": 3}})
	var part := Ecs.spawn({"Prefab": {}, "Parent": {"value": prefab}})
	assert_eq([Ecs.get_entity_parent(part), Ecs.get_entity_children(prefab)], [prefab, [part]])
	var copy := Ecs.instantiate(prefab, {"Health": {"max": 4}})
	assert_eq(Ecs.get_component(copy, "Health"), {"value": 3, "max": 4})
	assert_eq(Ecs.instantiate_many(prefab, 2).size(), 2)
	assert_eq(Ecs.query(["Health"]).count(), 3)
	var copied_part := Ecs.get_entity_children(copy)[0]
	Ecs.destroy_with_children(copy)
	assert_false(Ecs.is_alive(copied_part))
	expect_error("E019")
	assert_false(Ecs.set_entity_parent(prefab, part))
	Ecs.set_entity_parent(part, Ecs.NONE)
	assert_eq(Ecs.get_entity_parent(part), Ecs.NONE)


func test_an_exclusive_relation_has_one_target_and_cascades_destruction():
	Ecs.define_relation("OwnedBy", {"exclusive": true, "on_target_destroyed": "destroy"})
	var entities := Ecs.spawn_many(3)
	Ecs.relate(entities[0], "OwnedBy", entities[1])
	Ecs.relate(entities[0], "OwnedBy", entities[2])
	assert_eq([Ecs.get_targets(entities[0], "OwnedBy"), Ecs.get_sources("OwnedBy", entities[2])], [[entities[2]], [entities[0]]])
	assert_eq(Ecs.query([]).related("OwnedBy", entities[2]).entities(), [entities[0]])
	assert_eq([Ecs.query([]).related("OwnedBy").count(), Ecs.query([]).related("OwnedBy", entities[1]).count()], [1, 0])
	assert_false(Ecs.unrelate(entities[0], "OwnedBy", entities[1]))
	Ecs.destroy(entities[2])
	assert_false(Ecs.is_alive(entities[0]))


func test_buffer_elements_are_set_pushed_removed_and_cleared():
	Ecs.define_buffer("Item", {"id": 0, "weight": 1.0})
	var e := Ecs.spawn()
	assert_eq(Ecs.get_buffer(e, "Item"), [])
	Ecs.set_buffer(e, "Item", [{"id": 1}, {"id": 2}])
	assert_eq(Ecs.push_buffer(e, "Item", {"id": 3}), 3)
	Ecs.set_buffer_element(e, "Item", 2, {"weight": 5})
	Ecs.remove_buffer_element(e, "Item", 0)
	assert_eq(Ecs.get_buffer(e, "Item"), [{"id": 2, "weight": 1}, {"id": 3, "weight": 5}])
	assert_eq(Ecs.get_buffer_element(e, "Item", 1), {"id": 3, "weight": 5})
	Ecs.clear_buffer(e, "Item")
	assert_eq(Ecs.get_buffer_length(e, "Item"), 0)


func test_gdscript_components_round_trip_through_a_save():
	Ecs.define_component("Pack", {"maxLoad": 1.0, "owner": Ecs.NONE, "look": null})
	var first := Ecs.spawn()
	var values := {"maxLoad": 4.0, "owner": first, "look": load(ICON)}
	var e := Ecs.spawn({"Pack": values})
	var packs := Ecs.query(["Pack"])
	assert_true(Ecs.save_world("user://pack.save"))
	Ecs.kill(e)
	assert_true(Ecs.load_world("user://pack.save"))
	assert_eq([Ecs.flush_kills(), packs.entities(), Ecs.get_component(e, "Pack")], [0, [e], values])
