extends "res://test/support/godot/suite.gd"

var replicator: EcsReplicator


func before_each():
	add_node(EcsWorld.new())
	Ecs.define_component("Fuel", {"litres_left": 1.0}, {"replicated": true})
	Ecs.define_event("Honk", {"entity": Vector2i(-1, 0), "peer": 0}, {"replicated": true})
	Ecs.define_event("Local", {})
	replicator = EcsReplicator.new()


func test_with_no_peer_it_is_a_server_whose_own_inputs_run():
	replicator.quantize = {"Fuel.litres_left": 0.5}
	add_node(replicator)
	var car = Ecs.spawn({"NetworkId": {}, "NetworkOwner": {"peer": 1}})
	var received = []
	replicator.on_input("Honk", func(values, peer, delta, is_replay): received.append([values, peer, delta, is_replay]))
	assert_eq(replicator.get_owned_entities(), [car])
	assert_true(replicator.send_input("Honk", {"entity": car}))
	await wait_until(func(): return not received.is_empty())
	assert_eq(received, [[{"entity": car, "peer": 1}, 1, 1.0 / 60, false]])
	assert_eq(Ecs.get_component(car, "NetworkId").id, 1)
	assert_eq([replicator.is_joined(), replicator.get_clients(), replicator.get_traffic().entities], [true, [], 1])


func test_bad_input_prints_one_error_and_changes_nothing():
	add_node(replicator)
	expect_error("E231")
	assert_false(replicator.send_input("Hnok"))
	expect_error("E602", 2)
	assert_false(replicator.send_input("Local"))
	replicator.on_input("Local", print)
	expect_error("E607")
	assert_false(replicator.send_input("Honk", {"entity": Ecs.spawn({})}))
	expect_error("E230", 3)
	replicator.on_input("Honk", null)
	replicator.set_interest_filter(5)
	replicator.set_focus(2, "here")
	expect_error("E600")
	replicator.set_focus(2, Vector3(NAN, 0, 0))
	assert_true(replicator.is_joined())


func test_a_bad_setting_or_a_second_replicator_is_reported_once():
	replicator.quantize = {"Fuel.litres": 0.5}
	expect_error("E601")
	add_node(replicator)
	await wait_frames(3)
	assert_false(replicator.is_joined())
	assert_true(add_node(EcsReplicator.new()).is_joined())
	expect_error("E605")
	assert_false(add_node(EcsReplicator.new()).is_joined())
	await wait_frames(3)
