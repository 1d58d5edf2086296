# @args --fixed-fps 60
# @setting physics/3d/physics_engine = "Jolt Physics"
# @setting physics/jolt_physics_3d/limits/max_bodies = 32
extends "../../../support/godot/world_suite.gd"


func count_falling(entities):
	return entities.filter(func(entity): return Ecs.get_field(entity, "BodyMotion", "linear").y < 0).size()


func test_bodies_beyond_the_limit_are_reported_and_created_when_there_is_capacity():
	expect_error("Failed to create underlying Jolt Physics body")
	expect_error("E383")
	var nodes := range(4).map(func(_index): return add_node(StaticBody3D.new()))
	Ecs.spawn({"LocalTransform": {"pos": Vector3.BACK * 9}, "Body3D": {"kind": "area"}})
	Ecs.physics.sync()
	var entities := range(40).map(func(index): return Ecs.spawn({"LocalTransform": {"pos": Vector3(index * 3, 0, 0)}, "Body3D": {}}))
	await wait_physics_frames(5)
	# The space's default area counts toward the limit too.
	assert_eq([Ecs.physics.get_body_count(), count_falling(entities)], [27, 26])
	assert_false(Ecs.physics.get_rid(entities[-1]).is_valid())

	for node in nodes:
		node.free()
	await wait_physics_frames(5)
	assert_eq([Ecs.physics.get_body_count(), count_falling(entities)], [31, 30])

	for _index in 10:
		Ecs.destroy(entities.pop_front())
	await wait_physics_frames(5)
	assert_eq([Ecs.physics.get_body_count(), count_falling(entities)], [31, 30])
