extends "res://test/support/godot/suite.gd"

const NONE = Vector2i(-1, 0)


class ComponentDefiner extends Node3D:
	var match_count = -1

	func _ready():
		Ecs.define_component("Late", {"rate": 1.0})
		match_count = Ecs.query(["Late"]).count()


func create_node(name, components = {}, children = [], node = EcsEntity3D.new()):
	node.name = name
	node.components = components
	for child in children:
		node.add_child(child)
	return node


func test_a_node_creates_an_entity_with_its_components():
	var node = create_node("Car", {"game.Engine": {"mode": "run", "$enabled": false}, "game.Boss": {}, "game.Team": {"id": 2}})
	node.position = Vector3(1, 2, 3)
	assert_eq(node.get_entity(), NONE)
	var car = add_node(node).get_entity()
	assert_eq(Ecs.get_component(car, "game.Engine"), {"max_speed": 3.0, "mode": "run", "mesh": null})
	assert_false(Ecs.is_component_enabled(car, "game.Engine"))
	assert_true(Ecs.has_component(car, "game.Boss"))
	assert_eq(Ecs.get_component(car, "game.Team").id, 2)
	assert_eq(Ecs.get_component(car, "Name").value, "Car")
	assert_eq(Ecs.get_entity_pos(car.x, car.y), Vector3(1, 2, 3))


func test_children_become_child_entities_even_through_plain_nodes():
	var wheel = create_node("Wheel")
	wheel.position = Vector3(1, 0, 0)
	var axle = Node3D.new()
	axle.rotation.y = PI / 2
	axle.add_child(wheel)
	var car = create_node("Car", {}, [axle])
	car.position = Vector3(0, 5, 0)
	add_node(car)
	await wait_frames(2)
	assert_eq(Ecs.get_entity_parent(wheel.get_entity()), car.get_entity())
	assert_near(Ecs.get_component(wheel.get_entity(), "WorldTransform").pos, Vector3(0, 5, -1))
	assert_near(wheel.global_position, Vector3(0, 5, -1))


func test_a_2d_node_creates_its_entity_and_child_entities():
	var child = create_node("Child", {}, [], EcsEntity2D.new())
	child.position = Vector2(10, 0)
	var parent = create_node("Parent", {"Health": {"value": 7}}, [child], EcsEntity2D.new())
	parent.rotation = PI / 2
	add_node(parent)
	await wait_frames(2)
	assert_eq(Ecs.get_component(parent.get_entity(), "Health").value, 7.0)
	assert_near(Ecs.get_component(child.get_entity(), "WorldTransform").pos, Vector3(0, 10, 0))


func test_entity_fields_refer_to_nodes_in_any_order():
	var first = create_node("First", {"game.Target": {"who": ^"../Second", "others": [^".", ^""]}})
	var second = create_node("Second", {"game.Target": {"who": ^"../First"}})
	add_node(create_node("Root", {}, [first, second]))
	assert_eq(Ecs.get_component(first.get_entity(), "game.Target"), {"who": second.get_entity(), "others": [first.get_entity(), NONE]})
	assert_eq(Ecs.get_component(second.get_entity(), "game.Target").who, first.get_entity())


func test_a_component_that_a_parent_defines_in_ready_is_added_immediately():
	var parent = ComponentDefiner.new()
	var node = create_node("Early", {"Late": {"rate": 4.0}})
	parent.add_child(node)
	add_node(parent)
	assert_eq(parent.match_count, 1)
	await wait_frames(2)
	assert_eq(Ecs.get_component(node.get_entity(), "Late").rate, 4.0)


func test_invalid_values_are_omitted_with_a_warning_and_retained():
	var stored = {"Gone": {"a": 1}, "Health": {"value": 5.0, "max": "lots", "armour": 2}, "game.Target": {"who": ^"Nobody"}}
	for text in ['"Gone"', "Health.max", '"armour"', "E500"]:
		expect_error(text)
	var node = add_node(create_node("Old", stored.duplicate(true)))
	await wait_frames(2)
	assert_eq(Ecs.get_component(node.get_entity(), "Health"), {"value": 5.0, "max": 100.0})
	assert_eq(node.components, stored)


func test_the_node_follows_its_entity_and_is_freed_with_it():
	var node = add_node(create_node("Mover", {"Velocity": {"value": Vector3(60, 0, 0)}}))
	node.position.y = 4
	await wait_until(func(): return node.position.x > 1)
	assert_eq(node.position.y, 4.0, "a position set after add_child is preserved")
	var handle = node.get_entity()
	Ecs.kill_entity(handle.x, handle.y)
	var id = node.get_instance_id()
	await wait_until(func(): return not is_instance_id_valid(id))


func test_a_leading_node_moves_its_entity():
	var node = create_node("Player")
	node.role = EcsEntity3D.Role.LEAD_ENTITY
	add_node(node)
	await wait_frames(2)
	node.position.x = 9
	await wait_frames(2)
	assert_eq(Ecs.get_component(node.get_entity(), "LocalTransform").pos.x, 9.0)


func test_the_entities_of_a_vanish_node_outlive_it():
	var child = create_node("Child")
	var node = create_node("Ghost", {}, [child])
	node.role = EcsEntity3D.Role.VANISH
	var handles = [add_node(node).get_entity(), child.get_entity()]
	await wait_frames(3)
	assert_eq(get_child_count(), 0)
	assert_eq(handles.map(Ecs.is_alive), [true, true])


func test_the_entity_is_destroyed_when_the_node_is_freed_or_leaves_the_tree():
	var freed = add_node(create_node("Freed"))
	var removed = add_node(create_node("Removed"))
	await wait_frames(2)
	var handles = [freed.get_entity(), removed.get_entity()]
	freed.free()
	remove_child(removed)
	await wait_frames(2)
	assert_eq(handles.map(Ecs.is_alive), [false, false])
	assert_true(Ecs.is_alive(add_node(removed).get_entity()))


func test_reparenting_keeps_the_entity_and_its_state():
	var node = add_node(create_node("Rider", {"Health": {}}))
	var horse = add_node(create_node("Horse"))
	horse.position.x = 3
	await wait_frames(2)
	var handle = node.get_entity()
	Ecs.set_component(handle, "Health", {"value": 1.0})
	node.reparent(horse)
	await wait_frames(2)
	assert_eq(node.get_entity(), handle)
	assert_eq(Ecs.get_entity_parent(handle), horse.get_entity())
	assert_eq(Ecs.get_component(handle, "Health").value, 1.0)
	assert_near(node.global_position, Vector3.ZERO)


func test_assigning_components_updates_only_changed_fields():
	var node = add_node(create_node("Tuned", {"Health": {"max": 50.0}, "game.Boss": {}}))
	Ecs.set_component(node.get_entity(), "Health", {"value": 1.0})
	node.components = {"Health": {}, "game.Engine": {}}
	assert_eq(Ecs.get_component(node.get_entity(), "Health"), {"value": 1.0, "max": 100.0})
	assert_false(Ecs.has_component(node.get_entity(), "game.Boss"))
	assert_true(Ecs.has_component(node.get_entity(), "game.Engine"))


func test_nodes_join_the_world_of_their_scene():
	var initial_count = Ecs.get_entity_count()
	var scene = Node.new()
	scene.add_child(create_node("Inside"))
	scene.add_child(EcsWorld.new())
	add_node(scene)
	await wait_frames(2)
	assert_eq(Ecs.get_entity_count(), 1)
	scene.free()
	await wait_frames(2)
	assert_eq(Ecs.get_entity_count(), initial_count)


func test_a_baked_tree_spawns_the_same_entities():
	var gun = create_node("Gun", {"game.Target": {"who": ^".."}, "game.Engine": {"max_speed": 8.0, "$enabled": false}})
	gun.position = Vector3(0, 1, 0)
	var tank = create_node("Tank", {"Health": {"value": 30.0}}, [gun])
	tank.position = Vector3(9, 9, 9)
	var scene = tank.bake()
	tank.free()
	var root = Ecs.spawn_scene(scene, Vector3(5, 0, 0))
	await wait_frames(2)
	var copy = Ecs.get_entity_children(root)[0]
	assert_eq(Ecs.get_component(root, "Health").value, 30.0)
	assert_eq(Ecs.get_component(copy, "game.Target"), {"who": root, "others": [NONE, NONE]})
	assert_eq(Ecs.get_component(copy, "game.Engine").max_speed, 8.0)
	assert_false(Ecs.is_component_enabled(copy, "game.Engine"))
	assert_near(Ecs.get_component(copy, "WorldTransform").pos, Vector3(5, 1, 0))


func test_a_tree_with_an_external_reference_is_not_baked():
	var inner = create_node("Inner", {"game.Target": {"who": ^".."}})
	add_node(create_node("Outer", {}, [inner]))
	expect_error("E501")
	assert_eq(inner.bake(), null)
