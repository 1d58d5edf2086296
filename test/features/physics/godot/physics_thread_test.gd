# @args --fixed-fps 60
# @setting physics/3d/run_on_separate_thread = true
extends "../../../support/godot/world_suite.gd"


func test_bodies_collide_and_send_events_with_the_server_on_a_separate_thread():
	var began := record_events("ContactBegan")
	var ground := Ecs.spawn({"LocalTransform": {}, "Body3D": {"kind": "static", "shape": "box"}})
	var ball := Ecs.spawn({"LocalTransform": {"pos": Vector3(0, 2, 0)}, "Body3D": {}})
	var entered := record_events("AreaEntered")
	Ecs.spawn({"LocalTransform": {"pos": Vector3(0, 1.5, 0)}, "Body3D": {"kind": "area", "radius": 0.1}})
	await wait_physics_frames(120)
	assert_eq(entered.map(func(overlap): return overlap.other), [ball])
	assert_near(Ecs.get_entity_pos(ball.x, ball.y), Vector3.UP, 0.05)
	assert_eq(began.map(func(contact): return contact.other), [ground])
	assert_eq(Ecs.physics.intersect_ray(Vector3(0, 5, 0), Vector3.ZERO).entity, ball)
