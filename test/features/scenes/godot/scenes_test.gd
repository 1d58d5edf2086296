# @args --fixed-fps 60
extends "../../../support/godot/world_suite.gd"


func before_each():
	pass


func create_level() -> PackedScene:
	var root := EcsWorld.new()
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


## Creates state in every bridge, and returns a node that follows an entity.
func populate_world() -> Node:
	Ecs.spawn({"LocalTransform": {}, "Body3D": {"kind": "area", "radius": 5}})
	Ecs.spawn({"LocalTransform": {}, "Body2D": {}})
	var entity := Ecs.spawn({"LocalTransform": {}, "Body3D": {}, "NavRequest": {}})
	var follower := Node3D.new()
	get_tree().root.add_child(follower)
	Ecs.links.link(follower, entity, EcsLinks.Flow.ENTITY_TO_NODE)
	return follower


func test_changing_scenes_releases_all_bridge_state():
	var exited := record_events("AreaExited")
	var follower = null
	for _level in 3:
		get_tree().change_scene_to_packed(create_level())
		await wait_frames(4)
		assert_false(is_instance_valid(follower))
		assert_eq([Ecs.physics.get_body_count(), Ecs.links.get_link_count(), Ecs.nav.get_pending_count()], [0, 0, 0])
		assert_eq(Ecs.physics.intersect_ray(Vector3.UP * 9, Vector3.DOWN * 9, {"areas": true}), {})
		follower = populate_world()
		await wait_frames(4)
		assert_eq([Ecs.physics.get_body_count(), Ecs.links.get_link_count(), Ecs.nav.get_pending_count()], [3, 1, 1])
	assert_eq(exited, [])
	get_tree().unload_current_scene()


func test_a_reactivated_world_restores_its_bodies_and_links():
	replace_world()
	var follower := populate_world()
	await wait_frames(10)
	var overlay_world = add_node(EcsWorld.new())
	var paused_position = follower.position
	await wait_frames(10)
	assert_eq([Ecs.physics.get_body_count(), follower.position], [0, paused_position])
	overlay_world.free()
	await wait_frames(3)
	assert_eq(Ecs.physics.get_body_count(), 3)
	assert_true(follower.position.y < paused_position.y)


func test_a_second_physics_bridge_creates_no_duplicate_bodies():
	replace_world()
	expect_error("E382")
	var second = add_node(PhysicsBridge.new())
	Ecs.spawn({"LocalTransform": {}, "Body3D": {}})
	await wait_frames(4)
	assert_eq([Ecs.physics.get_body_count(), second.get_body_count()], [1, 0])


## The file fails if Godot reports a leak at exit.
func test_the_game_can_quit_while_every_bridge_is_in_use():
	populate_world()
	var stream := AudioStreamWAV.new()
	var silence := PackedByteArray()
	silence.resize(1 << 20)
	stream.data = silence
	Ecs.audio.register_bank(1, stream)
	Ecs.audio.push_bank(1, Vector3.ZERO)
	await wait_frames(3)
	assert_true(Ecs.audio.get_node("Voice0").playing)
	assert_eq(Ecs.physics.get_body_count(), 3)
