extends "facade_suite.gd"


func run_workload() -> void:
	var level: EcsWorld = add_node(EcsWorld.new())
	var entities := Ecs.spawn_many(20_000, components_at(1))
	var query := Ecs.query(["LocalTransform"])
	for _pass in 3:
		var positions: PackedVector3Array = query.read("LocalTransform", "pos")
		query.write("LocalTransform", "pos", positions.duplicate())
	var captured := RefCounted.new()
	Ecs.add_system("holder", func(): captured.get_class())
	Ecs.on_set("Health", func(_e): captured.get_class())
	Ecs.command_buffer().destroy(entities[0])
	await wait_frames(1)
	level.free()


func test_columns_worlds_and_callables_are_released_without_garbage_collection():
	await run_workload()
	await wait_frames(2)
	var before := [OS.get_static_memory_usage(), Performance.get_monitor(Performance.OBJECT_COUNT)]
	for _round in 12:
		await run_workload()
	await wait_frames(2)
	# One column alone is 240 KB.
	assert_near(OS.get_static_memory_usage(), before[0], 200_000)
	# GodotJS releases a Callable only through its garbage collector.
	if not EcsRuntime.is_godotjs():
		assert_eq(Performance.get_monitor(Performance.OBJECT_COUNT), before[1])
