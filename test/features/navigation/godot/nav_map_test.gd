# @args --fixed-fps 60
## Paths on maps that change, in 3D and in 2D. Positions are Vector2: (x, z) in 3D and (x, y) in 2D.
extends "../../../support/godot/world_suite.gd"

const START := Vector2(10, 20)
const TARGET := Vector2(190, 20)
const NEAR_BRIDGE := Rect2(80, 0, 40, 40)
const FAR_BRIDGE := Rect2(80, 80, 40, 40)

var is_2d := false
var level: Node


func run_in_2d_and_3d(scenario: Callable):
	for value in [false, true]:
		is_2d = value
		replace_level()
		await scenario.call()


func replace_level(root: Node = Node.new()):
	if is_instance_valid(level):
		level.free()
	level = add_node(root)
	level.add_child(EcsWorld.new())


func to_position(point: Vector2) -> Vector3:
	return Vector3(point.x, point.y, 7) if is_2d else Vector3(point.x, 0, point.y)


func to_vector(point: Vector2):
	@warning_ignore("incompatible_ternary")
	return point if is_2d else to_position(point)


func get_point(entity) -> Vector2:
	var pos := Ecs.get_entity_pos(entity.x, entity.y)
	return Vector2(pos.x, pos.y if is_2d else pos.z)


func get_state(entity) -> String:
	return Ecs.get_field(entity, "NavAgent", "state")


func add_region(cells: Array, parent: Node = level) -> Node:
	var mesh = (NavigationPolygon if is_2d else NavigationMesh).new()
	var vertices := []
	for cell: Rect2 in cells:
		for corner in [cell.position, Vector2(cell.end.x, cell.position.y), cell.end, Vector2(cell.position.x, cell.end.y)]:
			vertices.append(to_vector(corner))
	mesh.vertices = vertices
	for index in cells.size():
		mesh.add_polygon(range(index * 4, index * 4 + 4))
	var region = (NavigationRegion2D if is_2d else NavigationRegion3D).new()
	region.set("navigation_polygon" if is_2d else "navigation_mesh", mesh)
	parent.add_child(region)
	return region


func add_disconnected_regions():
	for x in [0, 120]:
		add_region([0, 40, 80].map(func(y): return Rect2(x, y, 80, 40)))


func spawn_agent(start: Vector2, target: Vector2, speed := 0.0):
	var entity = Ecs.spawn({"LocalTransform": {"pos": to_position(start)}, "NavAgent": {"speed": speed}})
	Ecs.nav.request_path(entity, to_vector(target))
	return entity


func wait_for_path(entity):
	await wait_until(func(): return Ecs.nav.get_path_status(entity) != "pending")


func uses_far_bridge(entity) -> bool:
	return Array(Ecs.nav.get_path_points(entity)).any(func(pos): return (pos.y if is_2d else pos.z) >= 80)


func test_the_first_path_of_a_level_is_on_that_level():
	await run_in_2d_and_3d(func():
		for offset in [0, 500, 1000, 1500]:
			replace_level()
			for x in [0, 100]:
				add_region([Rect2(x, offset, 100, 40)])
			var entity = spawn_agent(START + Vector2(0, offset), TARGET + Vector2(0, offset))
			Ecs.nav.process_budget(1)
			await wait_for_path(entity)
			assert_eq(Ecs.nav.get_path_status(entity), "complete")
			assert_near(Ecs.nav.get_path_points(entity)[0], to_position(START + Vector2(0, offset)), 0.01))


func test_a_path_is_not_on_a_region_that_was_removed_before_the_request():
	await run_in_2d_and_3d(func():
		var region := add_region([Rect2(0, 0, 200, 40)])
		await wait_for_path(spawn_agent(START, TARGET))
		region.free()
		add_region([Rect2(0, 500, 200, 40)])
		var entity = spawn_agent(START + Vector2(0, 500), TARGET + Vector2(0, 500))
		await wait_for_path(entity)
		assert_eq(Ecs.nav.get_path_status(entity), "complete"))


func test_a_path_is_not_partial_while_a_region_is_being_built():
	await run_in_2d_and_3d(func():
		add_region([Rect2(0, 0, 100, 40)])
		await wait_for_path(spawn_agent(START, START))
		add_region([Rect2(100, 0, 100, 40)])
		var entity = spawn_agent(START, TARGET)
		await wait_for_path(entity)
		assert_eq(Ecs.nav.get_path_status(entity), "complete", "is_2d: %s" % is_2d))


func test_an_agent_takes_a_detour_when_its_bridge_is_removed():
	await run_in_2d_and_3d(func():
		add_disconnected_regions()
		var bridge := add_region([NEAR_BRIDGE])
		add_region([FAR_BRIDGE])
		var entity = spawn_agent(START, TARGET)
		await wait_until(func(): return Ecs.nav.get_path_status(entity) == "complete" and not uses_far_bridge(entity))
		bridge.free()
		await wait_until(uses_far_bridge.bind(entity))
		Ecs.set_field(entity, "NavAgent", "speed", 600.0)
		await wait_until(func(): return get_state(entity) == "arrived")
		assert_near(Ecs.get_entity_pos(entity.x, entity.y), to_position(TARGET), 0.01))


func test_a_blocked_agent_continues_once_the_map_reaches_its_target():
	var finished := record_events("NavFinished")
	await run_in_2d_and_3d(func():
		finished.clear()
		add_disconnected_regions()
		var entity = spawn_agent(START, TARGET, 600.0)
		await wait_until(func(): return get_state(entity) == "blocked")
		add_region([Rect2(0, 900, 40, 40)])
		await wait_for_path(spawn_agent(Vector2(10, 910), Vector2(20, 910)))
		await wait_physics_frames(3)
		add_region([FAR_BRIDGE])
		await wait_until(func(): return get_state(entity) == "arrived")
		await wait_frames(2)
		assert_eq(finished.filter(func(event): return event.entity == entity).map(func(event): return event.arrived), [false, true]))


func test_an_agent_stops_while_the_map_is_empty():
	await run_in_2d_and_3d(func():
		var region := add_region([Rect2(0, 0, 200, 40)])
		var entity = spawn_agent(START, TARGET, 0.001)
		await wait_for_path(entity)
		region.enabled = false
		await wait_until(func(): return get_state(entity) == "idle")
		Ecs.set_field(entity, "NavAgent", "speed", 600.0)
		region.enabled = true
		await wait_until(func(): return get_state(entity) == "arrived"))


func test_an_agent_crosses_a_link_while_the_map_changes_in_every_frame():
	await run_in_2d_and_3d(func():
		add_disconnected_regions()
		var link = (NavigationLink2D if is_2d else NavigationLink3D).new()
		link.start_position = to_vector(Vector2(79, 30))
		link.end_position = to_vector(Vector2(121, 30))
		level.add_child(link)
		var platform := add_region([Rect2(0, 900, 40, 40)])
		var entity = spawn_agent(START, TARGET)
		await wait_until(func(): return Ecs.nav.get_path_status(entity) == "complete")
		Ecs.set_field(entity, "NavAgent", "speed", 120.0)
		var x_positions := []
		await wait_until(func():
			platform.position.x += 1
			x_positions.append(get_point(entity).x)
			return get_state(entity) == "arrived")
		assert_true(range(1, x_positions.size()).all(func(index): return x_positions[index] >= x_positions[index - 1]), str(x_positions)))


func test_a_search_is_not_limited_to_4096_polygons():
	await run_in_2d_and_3d(func():
		var cells := []
		for index in 6000:
			cells.append(Rect2(index * 4, 0, 4, 4))
		add_region(cells)
		var entity = spawn_agent(Vector2(2, 2), Vector2(23998, 2))
		await wait_for_path(entity)
		assert_eq(Ecs.nav.get_path_status(entity), "complete"))


func test_a_level_in_a_subviewport_uses_that_viewports_map():
	await run_in_2d_and_3d(func():
		var viewport := SubViewport.new()
		viewport.own_world_3d = true
		replace_level(viewport)
		var outer_region := add_region([Rect2(0, 500, 200, 40)], self)
		add_region([Rect2(0, 0, 200, 40)])
		var entity = spawn_agent(START, TARGET, 600.0)
		await wait_until(func(): return get_state(entity) in ["arrived", "blocked"])
		assert_near(get_point(entity), TARGET, 0.01)
		outer_region.free())


func test_z_is_ignored_on_a_2d_map():
	is_2d = true
	replace_level()
	add_region([Rect2(0, 0, 200, 40)])
	var entity = Ecs.spawn({
		"LocalTransform": {"pos": to_position(START)},
		"NavAgent": {"speed": 600.0},
		"NavRequest": {"target": Vector3(TARGET.x, TARGET.y, -50)},
	})
	await wait_until(func(): return get_state(entity) == "arrived")
	assert_near(Ecs.get_entity_pos(entity.x, entity.y), to_position(TARGET), 0.01)
