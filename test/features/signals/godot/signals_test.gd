extends "../../../support/godot/world_suite.gd"

var received := []


func before_each():
	super()
	Ecs.signals.entity_died.connect(on_death)
	Ecs.signals.hit_player.connect(on_hit)


func on_death(index, version):
	received.append(Vector2i(index, version))


func on_hit(damage):
	received.append(damage)


func test_deaths_come_before_hits():
	var entity := Ecs.spawn({})
	Ecs.signals.enqueue_hit(2)
	Ecs.signals.enqueue_death(NONE)
	Ecs.signals.enqueue_death(entity)
	assert_eq([Ecs.signals.get_pending_deaths(), Ecs.signals.get_pending_hits()], [1, 1])
	assert_eq(Ecs.signals.emit_pending(), 2)
	assert_eq(received, [entity, 2.0])
	assert_eq(typeof(received[1]), TYPE_FLOAT)
	assert_eq([Ecs.signals.get_emitted_deaths(), Ecs.signals.get_emitted_hits()], [[entity], [2.0]])


func test_overflow_drops_the_oldest_and_warns_once():
	expect_error("E281: EcsSignals dropped the oldest 0 deaths and 904 hits")
	for _round in 2:
		received.clear()
		for n in 5000:
			Ecs.signals.enqueue_hit(n)
		await wait_frames(2)
		assert_eq(received, range(904, 5000))
	assert_eq([Ecs.signals.get_dropped_hits(), Ecs.signals.get_dropped_deaths()], [1808, 0])


func test_health_at_zero_is_a_death_whose_entity_can_still_be_read():
	var entity := Ecs.spawn({"LocalTransform": {"pos": Vector3.ONE}, "Health": {"value": 0}})
	Ecs.signals.entity_died.connect(func(index, version): received.append(Ecs.get_entity_pos(index, version)))
	await wait_frames(4)
	assert_eq(received, [entity, Vector3.ONE])


func test_signals_that_a_handler_enqueues_are_deferred():
	Ecs.signals.entity_died.connect(func(_index, _version): Ecs.signals.enqueue_hit(1))
	Ecs.signals.enqueue_death(Vector2i(3, 1))
	assert_eq([Ecs.signals.emit_pending(), Ecs.signals.emit_pending(), Ecs.signals.emit_pending()], [1, 1, 0])


func test_an_event_is_a_signal_in_every_world():
	Ecs.define_event("ready", {"power": 1.0, "where": Vector3.ZERO})
	var events := record_events("ready")
	Ecs.send_event("ready", {"power": 2})
	await wait_frames(3)
	Ecs.send_event("ready", {"power": 3})
	replace_world()
	Ecs.send_event("ready", {"where": Vector3.UP})
	await wait_frames(3)
	assert_eq(events, [{"power": 2.0, "where": Vector3.ZERO}, {"power": 1.0, "where": Vector3.UP}])


func test_typescript_uses_the_same_bridges():
	Ecs.spawn({"test.Spike": {"damage": 7}})
	await wait_frames(3)
	assert_eq(received, [7.0, 100.0])


func test_pausing_defers_the_signals_and_a_new_world_drops_them():
	get_tree().paused = true
	Ecs.signals.enqueue_hit(1)
	await wait_frames(3)
	assert_eq(received, [])
	get_tree().paused = false
	await wait_frames(2)
	Ecs.signals.enqueue_hit(2)
	replace_world()
	await wait_frames(2)
	assert_eq([received, Ecs.signals.get_emitted_hits()], [[1.0], []])


func test_a_handler_may_replace_the_world():
	Ecs.signals.hit_player.connect(func(_damage): replace_world())
	Ecs.signals.enqueue_hit(1)
	Ecs.signals.enqueue_hit(2)
	await wait_frames(3)
	assert_eq(received, [1.0])


func test_bad_input_prints_one_error_and_changes_nothing():
	expect_error("E230", 9)
	for value in [null, "1", NAN, create_freed_object()]:
		Ecs.signals.enqueue_death(value)
		Ecs.signals.enqueue_hit(value)
	assert_true(Ecs.signals.get_event_signal(null).is_null())
	expect_error('Did you mean "PlayerHit"?')
	assert_true(Ecs.signals.get_event_signal("PlayerHits").is_null())
	assert_eq(Ecs.signals.emit_pending(), 0)
