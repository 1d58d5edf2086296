# @args --fixed-fps 90
extends "res://test/support/godot/suite.gd"

var world: EcsWorld
var random := RandomNumberGenerator.new()


func before_each():
	world = add_node(EcsWorld.new())
	random.seed = 6


func add_renderer(node, properties := {}):
	node.mesh = BoxMesh.new()
	for key in properties:
		node.set(key, properties[key])
	return add_node(node)


## Returns the transforms, indexed by the first value of each instance's custom data.
func read_instance_transforms(node) -> Dictionary:
	node.redraw()
	var is_2d = node is Node2D
	var transforms := {}
	for instancer in [node] + node.get_children(true):
		var floats = instancer.multimesh.buffer
		for i in instancer.multimesh.visible_instance_count:
			var offset = i * (12 if is_2d else 16)
			var columns = range(offset, offset + 4).map(func(index):
				@warning_ignore("incompatible_ternary")
				return Vector2(floats[index], floats[index + 4]) if is_2d else Vector3(floats[index], floats[index + 4], floats[index + 8]))
			if is_2d:
				transforms[int(floats[offset + 8])] = Transform2D(columns[0], columns[1], columns[3])
			else:
				transforms[int(floats[offset + 12])] = instancer.transform * Transform3D(columns[0], columns[1], columns[2], columns[3])
	return transforms


func randomize_transform(node, entity, scale_range):
	var size = random.randf_range(1 - scale_range, 1 + scale_range)
	var pos = Vector3(random.randfn(), random.randfn(), random.randfn())
	var rot = Quaternion(random.randfn(), random.randfn(), random.randfn(), random.randfn()).normalized()
	if node is Node2D:
		var angle = random.randf_range(-PI, PI)
		rot = Quaternion(Vector3.BACK, angle)
		node.transform = Transform2D(angle, Vector2(size, size), 0, Vector2(pos.x, pos.y))
	else:
		size *= -1 if random.randf() < 0.1 else 1
		node.transform = Transform3D(Basis(rot).scaled(Vector3.ONE * size), pos)
	Ecs.set_component(entity, "LocalTransform", {"pos": pos, "rot": rot, "scale": size})


## With `is_chain`, each node is the child of the previous one.
func compare_with_nodes(is_2d: bool, count: int, is_chain: bool, tolerance: float):
	# Unwinds the previous test's stack, which QuickJS would count towards its limit.
	await wait_frames(1)
	var node = add_renderer(EcsMultiMesh2D.new() as Node if is_2d else EcsMultiMesh3D.new(), {"culling": false, "custom_data_fields": ["NetworkId.id"]})
	var nodes := []
	var entities := []
	for i in count:
		entities.push_front(Ecs.spawn({"NetworkId": {"id": count - 1 - i}}))
	for i in count:
		var parent = i - 1 if is_chain else random.randi_range(-1, i - 1)
		nodes.append(Node2D.new() as Node if is_2d else Node3D.new())
		(self if parent < 0 else nodes[parent]).add_child(nodes[i])
		randomize_transform(nodes[i], entities[i], 0.01 if is_chain else 0.3)
		if parent >= 0:
			Ecs.set_entity_parent(entities[i], entities[parent])
	for _round in 3:
		await wait_frames(2)
		var transforms = read_instance_transforms(node)
		assert_near(range(count).map(func(i): return transforms.get(i)), nodes.map(func(item): return item.global_transform), tolerance)
		for _edit in 5:
			var i = random.randi_range(1, count - 1)
			randomize_transform(nodes[i], entities[i], 0.01)
			if not is_chain:
				var parent = random.randi_range(0, i - 1)
				nodes[i].reparent(nodes[parent], false)
				Ecs.set_entity_parent(entities[i], entities[parent])


func test_a_random_forest_matches_node_3d():
	await compare_with_nodes(false, 1500, false, 0.0005)


func test_a_random_forest_matches_node_2d():
	await compare_with_nodes(true, 1500, false, 0.0005)


func test_a_chain_of_1000_matches_node_3d():
	await compare_with_nodes(false, 1000, true, 0.005)


func test_a_chain_of_1000_matches_node_2d():
	await compare_with_nodes(true, 1000, true, 0.005)


func test_the_typescript_helpers_convert_as_godot_does():
	var rot = Quaternion(1, 2, 3, 4).normalized()
	var expected = Transform3D(Basis(rot).scaled(Vector3.ONE * -2), Vector3(1, 2, 3))
	assert_near(Engine.get_meta("to_3d").call(Vector3(1, 2, 3), rot, -2), expected)
	assert_near(Engine.get_meta("round_trip_3d").call(expected), expected)
	var expected_2d = Transform2D(2.5, Vector2(3, 3), 0, Vector2(4, 5))
	assert_near(Engine.get_meta("round_trip_2d").call(expected_2d), expected_2d)


func test_counts_can_change_every_frame():
	var node = add_renderer(EcsMultiMesh3D.new())
	for count in [3, 0, 2000, 2100, 1900, 1, 0, 700]:
		Ecs.query([]).destroy_all()
		Ecs.spawn_many(count, {"LocalTransform": {"pos": Vector3(count, 0, 0)}})
		await wait_frames(2)
		assert_eq([node.get_drawn_count(), node.multimesh.visible_instance_count], [count, count])
		if count > 0:
			assert_eq(node.multimesh.buffer[count * 12 - 9], count)


func test_there_is_one_upload_per_frame_and_none_while_static_or_paused():
	var node = add_renderer(EcsMultiMesh3D.new())
	Ecs.spawn_many(1000, {"LocalTransform": {}, "PrevTransform": {}, "Velocity": {"value": Vector3.UP}})
	var count_uploads = func(count):
		await wait_frames(3)
		var before = node.get_upload_count()
		await wait_frames(count)
		return node.get_upload_count() - before
	assert_eq(await count_uploads.call(10), 10)
	get_tree().paused = true
	assert_eq(await count_uploads.call(10), 0)
	get_tree().paused = false
	Ecs.query([]).remove_all("Velocity")
	assert_eq(await count_uploads.call(10), 0)


func test_the_query_is_set_from_either_language():
	var node = add_renderer(EcsMultiMesh3D.new(), {"components": ["Health", ""], "without": ["Name"]})
	for components in [{}, {"Health": {}}, {"Health": {}, "Name": {}}, {"Health": {}, "Velocity": {}}]:
		Ecs.spawn(components.merged({"LocalTransform": {}}))
	node.redraw()
	assert_eq(node.get_drawn_count(), 2)
	Engine.get_meta("filter_by_velocity").call(node)
	node.redraw()
	assert_eq(node.get_drawn_count(), 1)


func test_the_node_follows_the_active_world_and_survives_leaving_the_tree():
	var node = add_renderer(EcsMultiMesh3D.new())
	Ecs.spawn_many(3, {"LocalTransform": {}})
	await wait_frames(2)
	var inner = add_node(EcsWorld.new())
	await wait_frames(2)
	assert_eq([node.get_drawn_count(), node.multimesh.instance_count], [0, 0])
	inner.free()
	node.reparent(add_node(Node3D.new()))
	await wait_frames(2)
	assert_eq(node.multimesh.visible_instance_count, 3)


func test_a_saved_scene_contains_no_instances():
	var node = add_renderer(EcsMultiMesh3D.new(), {"meshes": {"rock": SphereMesh.new()} as Dictionary[String, Mesh]})
	Ecs.spawn_many(3, {"LocalTransform": {}})
	Ecs.spawn({"LocalTransform": {}, "SharedMesh": {"key": "rock"}})
	await wait_frames(2)
	var scene := PackedScene.new()
	scene.pack(node)
	var copy = scene.instantiate()
	assert_eq([node.get_drawn_count(), copy.multimesh == null, copy.get_child_count(true)], [4, true, 0])
	copy.free()


func test_a_missing_mesh_is_reported_once_and_rendering_starts_when_it_is_set():
	expect_error("E300: The node has no mesh")
	var node = add_node(EcsMultiMesh3D.new())
	assert_true("E300" in node._get_configuration_warnings()[0])
	Ecs.spawn({"LocalTransform": {}})
	await wait_frames(5)
	node.mesh = BoxMesh.new()
	await wait_frames(2)
	assert_eq([node.get_drawn_count(), node._get_configuration_warnings().size()], [1, 0])


func test_an_invalid_shared_mesh_affects_only_its_own_entities():
	expect_error("is not a mesh", 3)
	var node = add_renderer(EcsMultiMesh3D.new())
	for values in [{}, {"mesh": load("res://examples/swarm/bird.obj")}, {"mesh": load("res://test/gdscript/godot/gradient.tres")}, {"key": "gone"}, {"key": "user://a.tres"}]:
		Ecs.spawn({"LocalTransform": {}, "SharedMesh": values})
	await wait_frames(5)
	assert_eq(node.get_drawn_count(), 2)


func test_a_query_without_a_transform_is_reported_once():
	expect_error("E302")
	var node = add_renderer(EcsMultiMesh2D.new(), {"components": ["Health"]})
	Ecs.spawn({"Health": {}})
	await wait_frames(5)
	assert_true("E302" in node._get_configuration_warnings()[0])


func test_a_component_may_be_defined_late():
	expect_error('Unknown component "Late"')
	var node = add_renderer(EcsMultiMesh3D.new(), {"components": ["Late"], "color_field": "Late.tint"})
	await wait_frames(5)
	Ecs.define_component("Late", {"tint": Color.RED})
	Ecs.spawn({"LocalTransform": {}, "Late": {}})
	await wait_frames(2)
	assert_eq(Array(node.multimesh.buffer.slice(12)), [1, 0, 0, 1])
	node.material_override = StandardMaterial3D.new()
	assert_true("E303" in node._get_configuration_warnings()[0])


func test_the_node_renders_a_loaded_world():
	var node = add_renderer(EcsMultiMesh3D.new())
	var entity = Ecs.spawn({"LocalTransform": {"pos": Vector3(1, 0, 0)}})
	var child = Ecs.spawn({"LocalTransform": {}, "Parent": {"value": entity}})
	await wait_frames(2)
	Engine.get_meta("save").call()
	Ecs.teleport(entity, Vector3(7, 0, 0))
	Ecs.destroy(child)
	await wait_frames(2)
	Engine.get_meta("load").call()
	await wait_frames(2)
	assert_eq([node.get_drawn_count(), node.multimesh.buffer[3], node.multimesh.buffer[15]], [2, 1, 1])


func test_rendering_continues_after_a_hot_reload_changes_a_component():
	Engine.get_meta("define_paint").call(false)
	var node = add_renderer(EcsMultiMesh3D.new(), {"color_field": "Paint.value"})
	Engine.get_meta("filter_by_paint").call(node)
	Ecs.spawn({"LocalTransform": {}})
	var entity = Ecs.spawn({"LocalTransform": {}, "Paint": {"value": Color.RED}})
	await wait_frames(2)
	Engine.get_meta("define_paint").call(true)
	Ecs.set_component(entity, "Paint", {"value": Color.BLUE, "gloss": 1.0})
	await wait_frames(2)
	assert_eq([node.get_drawn_count(), Array(node.multimesh.buffer.slice(12))], [1, [0, 0, 1, 1]])
