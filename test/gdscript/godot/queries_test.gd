extends "facade_suite.gd"


func test_all_none_and_any_filter_entities():
	for tag in ["A", "B", "C"]:
		Ecs.define_component(tag)
	var query := Ecs.query(["LocalTransform"], ["C"], ["A", "B"])
	assert_true(query.is_empty())
	var first := Ecs.spawn(components_at(1).merged({"A": {}}))
	assert_eq(query.single(), first)
	Ecs.spawn(components_at(2).merged({"B": {}}))
	Ecs.spawn(components_at(3).merged({"A": {}, "C": {}}))
	var plain := Ecs.spawn(components_at(4))
	assert_eq([query.count(), query.single(), query.matches(first), query.matches(plain)], [2, Ecs.NONE, true, false])
	assert_eq(read_x_positions(query), [1, 2])


func test_each_kind_of_field_has_its_packed_array():
	var spawned := Ecs.spawn_many(2)
	var columns := {
		"bool": PackedByteArray([1, 0]), "i8": PackedInt32Array([-128, 127]), "u16": PackedInt32Array([0, 65535]),
		"i32": PackedInt32Array([-5, 1 << 30]), "u32": PackedInt64Array([4294967295, 1]),
		"f32": PackedFloat32Array([0.5, INF]), "f64": PackedFloat64Array([0.1, -1e300]),
		"vec2": PackedVector2Array([Vector2(1, 2), Vector2(3, 4)]), "vec3": PackedVector3Array([Vector3.UP, Vector3.LEFT]),
		"vec4": PackedVector4Array([Vector4(1, 2, 3, 4), Vector4.ONE]), "quat": PackedVector4Array([Vector4(0, 1, 0, 0), Vector4(1, 0, 0, 0)]),
		"color": PackedColorArray([Color.RED, Color(0, 0.5, 1, 0.25)]), "string": PackedStringArray(["a", ""]),
		"entity": [spawned[1], Ecs.NONE], "resource": [load("res://test/gdscript/godot/gradient.tres"), null],
	}
	for kind in columns:
		Ecs.define_component("Of_" + kind, {"before": {"type": "u8"}, "value": {"type": kind}})
		Ecs.query([]).add_all("Of_" + kind)
		var query := Ecs.query(["Of_" + kind])
		assert_true(query.write("Of_" + kind, "value", columns[kind]), kind)
		assert_eq(query.read("Of_" + kind, "value"), columns[kind], kind)
	assert_eq(Ecs.get_field(spawned[0], "Of_quat", "value"), Quaternion(0, 1, 0, 0))
	assert_eq(Ecs.get_field(spawned[0], "Of_u32", "value"), 4294967295)


func test_a_column_can_be_a_plain_array_or_one_member_of_a_field():
	Ecs.spawn_many(2, components_at(0, 5))
	var query := Ecs.query(["LocalTransform"])
	query.write("LocalTransform", "pos.x", [1, 2.5])
	query.write("LocalTransform", "pos.z", PackedInt32Array([3, 4]))
	assert_eq(Array(query.read("LocalTransform", "pos")), [Vector3(1, 5, 3), Vector3(2.5, 5, 4)])


func test_columns_follow_entities_through_chunks_and_enable_bits():
	Ecs.define_component("Awake", {}, {"enableable": true})
	var spawned := Ecs.spawn_many(1500, components_at(0).merged({"Awake": {}})) + Ecs.spawn_many(700, components_at(0).merged({"Awake": {}, "Health": {}}))
	for i in range(0, spawned.size(), 3):
		Ecs.set_component_enabled(spawned[i], "Awake", false)
	var awake := Ecs.query(["LocalTransform", "Awake"])
	awake.write("LocalTransform", "pos.x", PackedFloat32Array(awake.entities().map(func(e): return e.x + 1)))
	var mismatches := spawned.filter(func(e): return Ecs.get_entity_pos(e.x, e.y).x != (e.x + 1 if Ecs.is_component_enabled(e, "Awake") else 0))
	assert_eq(mismatches, [])
	var unfiltered := Ecs.query([]).ignore_enabled(["Awake"])
	assert_eq([awake.count(), Ecs.query([]).disabled(["Awake"]).count(), unfiltered.count_enabled("Awake")], [1466, 734, 1466])
	assert_eq([Ecs.query([], ["Awake"]).count(), Ecs.query([]).absent(["Awake"]).count()], [734, 0])
	unfiltered.set_enabled_all("Awake", true)
	assert_eq(awake.count(), 2200)


func test_read_returns_an_independent_copy():
	Ecs.spawn(components_at(1))
	var query := Ecs.query(["LocalTransform"])
	var first: PackedVector3Array = query.read("LocalTransform", "pos")
	var listed := query.entities()
	query.write("LocalTransform", "pos", PackedVector3Array([Vector3.UP]))
	query.read("LocalTransform", "pos")
	await wait_frames(2)
	assert_eq([first, listed.size()], [PackedVector3Array([Vector3(1, 0, 0)]), 1])


func test_shared_values_select_entities():
	Ecs.define_shared_component("Team", {"id": 0})
	var spawned := Ecs.spawn_many(3, {"Team": {"id": PackedInt32Array([1, 2, 1])}})
	assert_eq(Ecs.query([]).shared("Team", {"id": 1}).entities(), [spawned[0], spawned[2]])
	Ecs.set_field(spawned[0], "Team", "id", 2)
	assert_eq(Ecs.query([]).shared("Team", {"id": 2}).count(), 2)


func test_bulk_operations_apply_to_every_match():
	Ecs.spawn_many(5, components_at(0))
	Ecs.spawn({"Health": {}})
	Ecs.query(["LocalTransform"]).add_all("Health", {"value": 3})
	assert_eq(Ecs.query(["Health"]).count(), 6)
	Ecs.query(["Health"]).remove_all("LocalTransform")
	assert_eq([Ecs.query(["LocalTransform"]).count(), Ecs.query(["Health"]).destroy_all(), Ecs.get_entity_count()], [0, 6, 0])


func test_writing_marks_a_column_as_changed_and_reading_does_not():
	Ecs.spawn({"Health": {}})
	var query := Ecs.query(["Health"])
	var counts := []
	Ecs.add_job("only_reads", ["Health"], "(h) => { if (h.value < 0) return; }")
	Ecs.add_system("watch", func(): counts.append(query.changed(["Health"]).count()))
	await wait_until(func(): return counts.size() == 2)
	var values = query.read("Health", "value")
	await wait_until(func(): return counts.size() == 3)
	query.write("Health", "value", values)
	await wait_until(func(): return counts.size() == 5)
	assert_eq(counts, [1, 0, 0, 1, 0])


func test_a_column_is_rejected_for_a_nan_at_any_index_but_not_for_infinities():
	Ecs.spawn_many(7, {"Health": {}})
	var query := Ecs.query(["Health"])
	var expected := PackedFloat32Array([INF, -INF, 2, 3, 4, 5, 6])
	assert_true(query.write("Health", "value", expected))
	for index in expected.size():
		var values := PackedFloat32Array([1, 1, 1, 1, 1, 1, 1])
		values[index] = NAN
		expect_error("Element %d for Health.value" % index)
		assert_false(query.write("Health", "value", values))
	assert_eq(query.read("Health", "value"), expected)
