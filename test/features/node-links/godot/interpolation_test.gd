# @args --fixed-fps 240
extends "../../../support/godot/world_suite.gd"

const FOLLOW := EcsLinks.Flow.ENTITY_TO_NODE

signal frame_ended


class Mover2D extends Node2D:
	func _physics_process(delta):
		position.x += 60 * delta


class Mover3D extends Node3D:
	func _physics_process(delta):
		position.x += 60 * delta


func _init():
	process_priority = (1 << 30) + 1


func _process(_delta):
	frame_ended.emit()


func after_each():
	get_tree().physics_interpolation = false


func assert_speed(get_x: Callable, expected_step: float, label: String):
	for _frame in 24:
		await frame_ended
	var steps := []
	for _frame in 12:
		var previous: float = get_x.call()
		await frame_ended
		steps.append(get_x.call() - previous)
	assert_near(steps, steps.map(func(_step): return expected_step), expected_step * 0.1, label)


func spawn_rigid_body(component := "Body3D"):
	var body := {"gravity_scale": 0.0, "mask": 0, "layer": 0}
	return Ecs.spawn({"LocalTransform": {}, "PrevTransform": {}, component: body, "BodyMotion": {"linear": Vector3(6, 0, 0)}})


func test_rigid_bodies_and_their_children_move_evenly_at_any_fixed_rate():
	for hz in [60, 25, 144]:
		for component in ["Body3D", "Body2D"]:
			replace_world()
			Ecs.set_singleton("FixedConfig", {"target_hz": hz})
			var body = spawn_rigid_body(component)
			for entity in [body, Ecs.spawn({"LocalTransform": {}, "PrevTransform": {}, "Parent": {"value": body}})]:
				var follower = add_node(Node3D.new())
				Ecs.links.link(follower, entity, FOLLOW)
				await assert_speed(func(): return follower.position.x, 0.024, "%s at %d Hz" % [component, hz])


func test_a_multimesh_interpolates_a_rigid_body_and_a_body_that_became_kinematic():
	Ecs.set_singleton("FixedConfig", {"target_hz": 25})
	var node := EcsMultiMesh3D.new()
	node.mesh = BoxMesh.new()
	add_node(node)
	var body = spawn_rigid_body()
	await assert_speed(func(): return node.multimesh.buffer[3], 0.024, "rigid")
	Ecs.set_field(body, "Body3D", "kind", "kinematic")
	Ecs.set_component(body, "Velocity", {"value": Vector3(60, 0, 0)})
	await assert_speed(func(): return node.multimesh.buffer[3], 0.25, "kinematic")
	assert_false(Ecs.has_component(body, "PhysicsInterpolated"))


func test_an_entity_moves_evenly_with_an_interpolated_leader():
	get_tree().physics_interpolation = true
	for leader in [Mover2D.new(), Mover3D.new()]:
		var entity := Ecs.spawn({})
		var get_x := func(): return Ecs.get_field(entity, "LocalTransform", "pos").x
		Ecs.links.link(add_node(leader), entity)
		await assert_speed(get_x, 0.25, leader.get_class())
		leader.position.x = 1000
		leader.reset_physics_interpolation()
		await frame_ended
		assert_near(get_x.call(), 1000, 1.01)


func test_a_follower_is_displayed_at_its_entity_under_an_interpolated_parent():
	get_tree().physics_interpolation = true
	var follower := Node3D.new()
	add_node(Mover3D.new()).add_child(follower)
	Ecs.links.link(follower, Ecs.spawn({"LocalTransform": {}, "PrevTransform": {}, "Velocity": {"value": Vector3(24, 0, 0)}}), FOLLOW)
	var get_displayed_x := func(): return follower.get_parent().get_global_transform_interpolated().origin.x + follower.position.x
	await assert_speed(get_displayed_x, 0.1, "follower")
	assert_false(follower.is_physics_interpolated())
	Ecs.links.unlink(follower)
	assert_true(follower.is_physics_interpolated())
