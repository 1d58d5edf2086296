extends "res://test/support/godot/suite.gd"

const Level := preload("level.gd")
const LEVEL := preload("level.tscn")


func count_open_worlds() -> int:
	return Engine.get_meta("open_worlds").call()


func after_each():
	Ecs.query([]).destroy_all()
	Level.removals.clear()


func test_a_scenes_world_hides_the_default_one():
	var default_world_entity := Ecs.spawn({"Name": {}})
	var names := Ecs.query(["Name"])
	var world: EcsWorld = add_node(EcsWorld.new())
	assert_eq([Ecs.get_entity_count(), names.count()], [0, 0])
	world.free()
	assert_eq([names.entities(), count_open_worlds()], [[default_world_entity], 1])


func test_nothing_carries_over_to_the_next_world():
	var calls := []
	var first: EcsWorld = add_node(EcsWorld.new())
	Ecs.define_singleton("Wave", {"number": 0})
	Ecs.set_singleton("Wave")
	Ecs.set_singleton("QualityConfig", {"physics_hz": 1})
	Ecs.add_system("old", func(): calls.append("system"))
	var id := Ecs.on_add("Name", func(_e): calls.append("observer"))
	var old := Ecs.spawn()
	Ecs.kill(old)
	Ecs.commands.spawn({})
	add_node(EcsWorld.new())
	assert_eq(Ecs.spawn({"Name": {}}).x, old.x, "the same index, in another world")
	first.free()
	await wait_frames(2)
	assert_eq([calls, Ecs.get_entity_count(), Ecs.has_singleton("Wave"), Ecs.get_physics_hz()], [[], 1, false, 60])
	assert_false(Ecs.remove_observer(id))


func test_changing_scenes_flushes_the_kills_and_frees_the_world():
	var default_world_entity := Ecs.spawn({"Health": {}})
	var scene := get_tree().current_scene
	get_tree().current_scene = null
	for iteration in 3:
		get_tree().change_scene_to_packed(LEVEL)
		await get_tree().scene_changed
		assert_eq([Ecs.get_entity_count(), Ecs.has_system("level"), Level.removals.size()], [1, true, iteration])
	get_tree().unload_current_scene()
	get_tree().current_scene = scene
	await wait_frames(2)
	assert_eq([Level.removals.size(), count_open_worlds(), Ecs.is_alive(default_world_entity)], [3, 1, true])


func test_a_root_world_stays_active_while_its_children_exit():
	var world: EcsWorld = add_node(EcsWorld.new())
	world.add_child(Level.new())
	world.free()
	assert_eq([Level.removals.size(), count_open_worlds()], [1, 1])


func test_a_world_outside_the_tree_is_not_updated():
	var world: EcsWorld = add_node(EcsWorld.new())
	var e := Ecs.spawn({"Name": {"value": "kept"}})
	remove_child(world)
	await wait_frames(2)
	add_child(world)
	assert_eq([Ecs.get_field(e, "Name", "value"), Ecs.get_tick()], ["kept", 0])
	remove_child(world)
	world.free()
	assert_eq(count_open_worlds(), 1)


func test_a_system_can_free_its_own_scene():
	var default_world_entity := Ecs.spawn()
	var world: EcsWorld = add_node(EcsWorld.new())
	var counts := []
	Ecs.spawn_many(3)
	Ecs.add_system("quit", func(): world.free())
	Ecs.add_system("later", func(): counts.append(Ecs.query([]).destroy_all()), {"after": "quit"})
	await wait_frames(4)
	assert_eq([counts, Ecs.is_alive(default_world_entity), count_open_worlds()], [[3], true, 1])


func test_typescript_systems_and_components_are_in_each_world():
	add_node(EcsWorld.new())
	var e := Ecs.spawn({"game.Fuel": {"litres_left": 2}})
	await wait_until(func(): return Ecs.get_field(e, "game.Fuel", "litres_left") == 0)


func test_the_seed_determines_the_random_numbers():
	var random_values := []
	for random_seed in [1, 2, 1]:
		var world := EcsWorld.new()
		world.random_seed = random_seed
		add_node(world)
		var e := Ecs.spawn({"Health": {}})
		Ecs.add_job("roll", ["Health"], "(h) => { if (h.max === 100) h.max = random(); }", {"group": "fixed_step"})
		await wait_until(func(): return Ecs.get_field(e, "Health", "max") < 100)
		random_values.append(Ecs.get_field(e, "Health", "max"))
		world.free()
	assert_true(random_values[0] == random_values[2] and random_values[0] != random_values[1], str(random_values))


func test_callables_still_registered_at_exit_do_not_leak():
	var held := RefCounted.new()
	assert_true(Ecs.add_system("forever", func(): held.get_class()))
	Ecs.on_add("Name", func(_e): held.get_class())
	Ecs.define_component("Old", {"v": 0}, {"version": 2, "migrate": func(old, _version): return old})
	Ecs.commands.spawn({})
	await wait_frames(2)
