# @args --fixed-fps 60
extends "../../../support/godot/world_suite.gd"

const LEAD := EcsLinks.Flow.NODE_TO_ENTITY
const FOLLOW := EcsLinks.Flow.ENTITY_TO_NODE
const SAVE_PATH := "user://link_keys.save"


func add_named_node(node: Node, node_name: String) -> Variant:
	node.name = node_name
	world.add_child(node)
	return node


func spawn_with_health(value: float) -> Vector2i:
	return Ecs.spawn({"LocalTransform": {}, "Health": {"value": value}})


func get_health(node: Node) -> float:
	return Ecs.get_field(Ecs.links.get_entity(node), "Health", "value")


func add_authored_node(node_name: String, role := EcsEntity3D.Role.FOLLOW_ENTITY) -> EcsEntity3D:
	var node := EcsEntity3D.new()
	node.name = node_name
	node.role = role
	node.components = {"Health": {}}
	world.add_child(node)
	node.owner = world
	return node


func test_links_in_a_new_scene_find_their_saved_entities_by_path_or_key():
	spawn_with_health(1)
	var player = add_named_node(Node2D.new(), "Player")
	player.position = Vector2(30, 40)
	Ecs.links.link(player, spawn_with_health(2))
	Ecs.links.link(add_node(Node3D.new()), spawn_with_health(3), FOLLOW, false, "boss")
	Ecs.instantiate(Ecs.links.get_entity(player))
	Ecs.save_world(SAVE_PATH)

	replace_world()
	player = add_named_node(Node2D.new(), "Player")
	var boss = add_node(Node3D.new())
	var unsaved = add_named_node(Node3D.new(), "Unsaved")
	Ecs.links.link(player, spawn_with_health(9))
	Ecs.links.link(unsaved, spawn_with_health(9), FOLLOW)
	Ecs.links.link(boss, spawn_with_health(9), FOLLOW, false, "boss")
	Ecs.load_world(SAVE_PATH)
	assert_eq([get_health(player), get_health(boss), Ecs.links.get_entity(unsaved)], [2, 3, NONE])
	assert_eq(Ecs.links.get_linked_node(Ecs.links.find_entity("boss")), boss)
	await wait_frames(3)
	assert_eq([player.position, is_instance_valid(unsaved)], [Vector2(30, 40), false])
	var positions: PackedVector3Array = Ecs.query(["LocalTransform"]).read("LocalTransform", "pos")
	assert_eq([positions.size(), positions.count(Vector3.ZERO)], [4, 2])


func test_a_node_that_is_added_after_the_load_finds_its_entity():
	var player = add_named_node(Node3D.new(), "Player")
	player.position = Vector3.ONE
	Ecs.links.link(player, spawn_with_health(2))
	Ecs.save_world(SAVE_PATH)
	replace_world()
	Ecs.load_world(SAVE_PATH)
	player = add_named_node(Node3D.new(), "Player")
	Ecs.links.link(player, Ecs.links.find_entity(player))
	await wait_frames(2)
	assert_eq([get_health(player), player.position, Ecs.links.find_entity("other")], [2, Vector3.ONE, NONE])


func test_a_node_with_a_generated_name_keeps_its_link_in_the_same_scene_only():
	var node = add_node(Node3D.new())
	Ecs.links.link(node, spawn_with_health(2))
	Ecs.save_world(SAVE_PATH)
	Ecs.load_world(SAVE_PATH)
	assert_eq(get_health(node), 2)
	replace_world()
	node = add_node(Node3D.new())
	Ecs.links.link(node, spawn_with_health(9))
	Ecs.load_world(SAVE_PATH)
	assert_eq(Ecs.links.get_entity(node), NONE)
	node.free()
	await wait_frames(2)
	assert_eq(Ecs.query(["Health"]).count(), 1)


func test_authored_nodes_find_their_saved_entities_whenever_the_load_happens():
	spawn_with_health(1)
	var saved := [add_authored_node("Guard"), add_authored_node("Player", EcsEntity3D.Role.LEAD_ENTITY)]
	await wait_frames(2)
	Ecs.set_field(saved[0].get_entity(), "Health", "value", 2.0)
	Ecs.set_field(saved[0].get_entity(), "LocalTransform", "pos", Vector3.UP)
	saved[1].position = Vector3.RIGHT
	await wait_frames(2)
	Ecs.save_world(SAVE_PATH)
	for delay in [0, 2]:
		replace_world()
		var nodes := [add_authored_node("Killed"), add_authored_node("Player", EcsEntity3D.Role.LEAD_ENTITY), add_authored_node("Guard")]
		await wait_frames(delay)
		Ecs.load_world(SAVE_PATH)
		await wait_frames(3)
		assert_eq([is_instance_valid(nodes[0]), nodes[1].position, nodes[2].position], [false, Vector3.RIGHT, Vector3.UP])
		assert_eq([get_health(nodes[2]), nodes[2].get_entity()], [2, Ecs.links.get_entity(nodes[2])])
		assert_eq(Ecs.query(["Health"]).count(), 3)

	replace_world()
	Ecs.load_world(SAVE_PATH)
	remove_child(world)
	var guard := add_authored_node("Guard")
	add_child(world)
	await wait_frames(3)
	assert_eq([get_health(guard), guard.position, Ecs.query(["Health"]).count()], [2, Vector3.UP, 3])


func add_level(scene_path: String) -> Node:
	var level := Node3D.new()
	level.name = "Level"
	level.scene_file_path = scene_path
	for node_name in ["Guard", "Killed", "Rock"]:
		var node := EcsEntity3D.new()
		node.name = node_name
		node.role = EcsEntity3D.Role.VANISH if node_name == "Rock" else EcsEntity3D.Role.FOLLOW_ENTITY
		level.add_child(node)
		node.owner = level
	world.add_child(level)
	await wait_frames(3)
	return level


func list_entity_names() -> Array:
	var names := Array(Ecs.query(["Name"]).read("Name", "value"))
	names.sort()
	return names


func test_a_level_added_after_a_load_creates_no_entity_a_second_time():
	var level := await add_level("res://first.tscn")
	Ecs.destroy(level.get_node("Killed").get_entity())
	await wait_frames(2)
	Ecs.save_world(SAVE_PATH)
	# The second pass loads a save that was written after the first pass had loaded.
	for _pass in 2:
		replace_world()
		Ecs.load_world(SAVE_PATH)
		level = await add_level("res://first.tscn")
		assert_eq([list_entity_names(), level.get_child_count()], [["Guard", "Rock"], 1])
		Ecs.save_world(SAVE_PATH)

	level.free()
	Ecs.query([]).destroy_all()
	await add_level("res://first.tscn")
	assert_eq(list_entity_names(), ["Guard", "Killed", "Rock"], "a restart")

	replace_world()
	Ecs.load_world(SAVE_PATH)
	await add_level("res://second.tscn")
	assert_true("Killed" in list_entity_names(), "another level")


func test_authored_nodes_keep_their_entities_in_a_save_without_keys():
	Ecs.spawn({"LocalTransform": {"pos": Vector3.UP}, "Name": {"value": "Guard"}})
	Ecs.spawn({"LocalTransform": {}, "Name": {"value": "Orc"}})
	Ecs.save_world(SAVE_PATH)
	replace_world()
	var nodes := [add_authored_node("Guard"), add_authored_node("Door")]
	await wait_frames(2)
	Ecs.load_world(SAVE_PATH)
	await wait_frames(3)
	assert_eq([nodes[0].position, is_instance_valid(nodes[1]), Ecs.query(["Name"]).count()], [Vector3.UP, false, 2])


func test_a_rollback_keeps_valid_links_and_another_branch_does_not_reuse_handles():
	var nodes := range(3).map(func(_index): return add_node(Node3D.new()))
	var old := spawn_with_health(1)
	var common = Engine.get_meta("snapshot").call()
	var reused := spawn_with_health(2)
	Ecs.links.link(nodes[0], old)
	Ecs.links.link(nodes[1], reused)
	var branch = Engine.get_meta("snapshot").call()
	Engine.get_meta("restore").call(common)
	assert_eq(spawn_with_health(3), reused)
	Ecs.links.link(nodes[2], reused)
	assert_eq(nodes.map(Ecs.links.get_entity), [old, NONE, reused])
	await wait_frames(2)
	Engine.get_meta("restore").call(branch)
	assert_eq(nodes.map(Ecs.links.get_entity), [old, NONE, NONE])
	nodes[2].free()
	await wait_frames(2)
	assert_eq(Ecs.get_field(reused, "Health", "value"), 2)


func test_a_link_does_not_change_the_checksum():
	var entity := spawn_with_health(1)
	var expected = Engine.get_meta("checksum").call()
	Ecs.links.link(add_named_node(Node3D.new(), "Marker"), entity, FOLLOW)
	assert_eq(Engine.get_meta("checksum").call(), expected)


func test_a_duplicate_or_invalid_key_is_rejected():
	var nodes := range(2).map(func(_index): return add_node(Node3D.new()))
	var entity := spawn_with_health(1)
	Ecs.links.link(nodes[0], entity, LEAD, false, "hero")
	expect_error("E372")
	Ecs.links.link(nodes[1], spawn_with_health(2), LEAD, false, "hero")
	expect_error("E230", 2)
	Ecs.links.link(nodes[1], entity, FOLLOW, false, 7)
	assert_eq([Ecs.links.find_entity(7), Ecs.links.find_entity("hero"), Ecs.links.get_link_count()], [NONE, entity, 1])
	Ecs.links.unlink(nodes[0])
	assert_eq(Ecs.links.find_entity("hero"), NONE)
