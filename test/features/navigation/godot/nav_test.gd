# @args --fixed-fps 60
extends "../../../support/godot/world_suite.gd"


func after_each():
	Ecs.nav.source = NavBridge.Source.AUTO
	Ecs.nav.budget = NavBridge.PATHS_PER_FRAME
	Ecs.nav.time_limit_ms = 2


## A floor of 20 by 20, with a wall across its middle from z = -6 to 6.
func bake_room():
	var source := NavigationMeshSourceGeometryData3D.new()
	var floor_mesh := PlaneMesh.new()
	floor_mesh.size = Vector2(20, 20)
	source.add_faces(floor_mesh.get_faces(), Transform3D.IDENTITY)
	var wall := [Vector3(-1, 0, -6), Vector3(1, 0, -6), Vector3(1, 0, 6), Vector3(-1, 0, 6)]
	source.add_projected_obstruction(wall, -1, 5, false)
	var region := NavigationRegion3D.new()
	var mesh := NavigationMesh.new()
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	region.navigation_mesh = mesh
	add_node(region)


func spawn_agent(pos, speed = 20.0):
	return Ecs.spawn({"LocalTransform": {"pos": pos}, "NavAgent": {"speed": speed}})


func test_an_entity_walks_around_an_obstacle_once_the_map_is_ready():
	var finished := record_events("NavFinished")
	var unit = spawn_agent(Vector3(-6, 0, 0))
	assert_eq(Ecs.nav.request_path(unit, Vector3(6, 0, 0)), 1)
	await wait_physics_frames(3)
	bake_room()
	assert_eq(Ecs.nav.process_budget(8), 0, "the map is not ready")
	assert_eq([Ecs.nav.get_path_status(unit), Ecs.nav.get_pending_count()], ["pending", 1])
	var positions := []
	await wait_until(func():
		positions.append(Ecs.get_entity_pos(unit.x, unit.y))
		return not finished.is_empty())
	var beside_wall = positions.filter(func(pos): return absf(pos.x) < 1)
	assert_true(beside_wall.size() > 2 and beside_wall.all(func(pos): return absf(pos.z) > 6), str(beside_wall))
	assert_near(positions.back(), Vector3(6, 0, 0), 0.6)
	assert_eq([finished, Ecs.nav.get_path_status(unit)], [[{"entity": unit, "arrived": true}], "complete"])


func test_an_unreachable_target_produces_a_partial_path():
	bake_room()
	var found := record_events("NavPathFound")
	var unit = spawn_agent(Vector3(5, 0, 0))
	Ecs.nav.request_path(unit, Vector3(50, 0, 0))
	await wait_until(func(): return Ecs.get_component(unit, "NavAgent").state == "blocked")
	assert_eq([found, Ecs.nav.get_path_status(unit)], [[{"entity": unit, "request_id": 1, "arrives": false}], "partial"])
	assert_near(Ecs.nav.get_path_points(unit)[-1].x, 9.5, 0.3)


func test_a_2d_scene_uses_its_own_map():
	var polygon := NavigationPolygon.new()
	polygon.add_outline([Vector2(0, 0), Vector2(400, 0), Vector2(400, 400), Vector2(300, 400), Vector2(300, 100), Vector2(0, 100)])
	NavigationServer2D.bake_from_source_geometry_data(polygon, NavigationMeshSourceGeometryData2D.new())
	var region := NavigationRegion2D.new()
	region.navigation_polygon = polygon
	add_node(region)
	var unit = spawn_agent(Vector3(50, 50, 0), 2000.0)
	Ecs.nav.request_path(unit, Vector2(350, 350))
	await wait_until(func(): return Ecs.get_component(unit, "NavAgent").state == "arrived")
	assert_true(Ecs.nav.get_path_points(unit).size() > 2)
	assert_near(Ecs.get_entity_pos(unit.x, unit.y), Vector3(350, 350, 0), 0.01)


func test_a_physics_frame_respects_the_budget_and_the_time_limit():
	Ecs.nav.source = NavBridge.Source.STRAIGHT_LINE
	Ecs.nav.time_limit_ms = 10000
	await wait_physics_frames()
	Ecs.spawn_many(200, {"NavRequest": {"target": Vector3.ONE}})
	await wait_physics_frames()
	assert_eq(Ecs.nav.get_pending_count(), 136)
	Ecs.nav.budget = 6
	await wait_physics_frames()
	assert_eq(Ecs.nav.get_pending_count(), 130)
	Ecs.nav.time_limit_ms = 0
	await wait_physics_frames()
	assert_eq(Ecs.nav.get_pending_count(), 129)


func test_cancelling_stops_the_agent():
	Ecs.nav.source = NavBridge.Source.STRAIGHT_LINE
	var unit = spawn_agent(Vector3.ZERO)
	Ecs.nav.request_path(unit, Vector3(100, 0, 0))
	await wait_frames(5)
	Ecs.nav.cancel_path(unit)
	var stop_position := Ecs.get_entity_pos(unit.x, unit.y)
	await wait_frames(5)
	assert_true(stop_position.x > 0)
	assert_eq([Ecs.get_entity_pos(unit.x, unit.y), Ecs.nav.get_path_status(unit)], [stop_position, "none"])


func test_set_map_applies_until_the_map_is_freed_or_the_world_changes():
	bake_room()
	var empty_map := NavigationServer3D.map_create()
	Ecs.nav.set_map(empty_map)
	Ecs.nav.request_path(spawn_agent(Vector3(5, 0, 0)), Vector3(6, 0, 0))
	await wait_physics_frames(20)
	assert_eq(Ecs.nav.get_pending_count(), 1)
	replace_world()
	Ecs.nav.request_path(spawn_agent(Vector3(5, 0, 0)), Vector3(6, 0, 0))
	await wait_until(func(): return Ecs.nav.get_pending_count() == 0)
	Ecs.nav.set_map(empty_map)
	NavigationServer3D.free_rid(empty_map)
	Ecs.nav.request_path(spawn_agent(Vector3(5, 0, 0)), Vector3(6, 0, 0))
	await wait_until(func(): return Ecs.nav.get_pending_count() == 0)


func test_invalid_input_prints_one_error_and_changes_nothing():
	var unit = spawn_agent(Vector3.ZERO)
	expect_error("E230", 13)
	for value in [null, "here", create_freed_object()]:
		assert_eq([Ecs.nav.request_path(value, Vector3.ONE), Ecs.nav.request_path(unit, value)], [0, 0])
	assert_eq(Ecs.nav.request_path(unit, Vector3(INF, 0, 0)), 0)
	assert_eq([Ecs.nav.get_path_status(1.5), Ecs.nav.process_budget(NAN)], ["", 0])
	Ecs.nav.set_budget(1 << 50)
	Ecs.nav.time_limit_ms = NAN
	Ecs.nav.set_source(9)
	Ecs.nav.set_map("map")
	expect_error("E282")
	Ecs.nav.set_map(RID())
	expect_error("E010", 3)
	var stale := Vector2i(unit.x, unit.y + 1)
	assert_eq([Ecs.nav.request_path(stale, Vector3.ONE), Ecs.nav.get_path_points(stale)], [0, PackedVector3Array()])
	Ecs.nav.cancel_path(stale)
	assert_eq([Ecs.nav.budget, Ecs.nav.time_limit_ms, Ecs.has_component(unit, "NavRequest")], [64, 2.0, false])
