extends "res://test/support/godot/suite.gd"

const Bell := preload("bell.gd")


class Shell:
	extends Node
	var _ts: Dictionary

	func _init(type: String) -> void:
		_ts = EcsRuntime.attach(self, type)

	func _notification(what: int) -> void:
		if _ts:
			_ts.notify.call(what)

	func append(list: Array) -> void:
		_ts.append.call(list)

	func find() -> int:
		return _ts.find.call()


func test_a_method_takes_arguments_returns_and_emits() -> void:
	var bell: Bell = add_node(Bell.new())
	var calls := []
	bell.rang.connect(calls.append)
	assert_eq(bell.ring_twice(2), 4)
	assert_eq(calls, [4])


func test_plain_data_and_properties_are_converted() -> void:
	var bell: Bell = add_node(Bell.new())
	bell.pitch = 880.0
	bell.position = Vector3(1, 2, 3)
	var described := bell.describe({&"notes": [1, {"at": Vector2i(4, 5)}]})
	assert_eq(described, {"notes": [1, {"at": Vector2i(4, 5)}], "pitch": 880, "at": bell.position, "calls": ["ready"]})
	assert_eq(typeof(described.pitch), TYPE_FLOAT)


func test_the_callbacks_run() -> void:
	var bell: Bell = add_node(Bell.new())
	await wait_physics_frames(2)
	await wait_frames(2)
	remove_child(bell)
	var calls: Array = bell.describe({}).calls
	calls.sort()
	assert_eq(calls, ["exit", "physics", "process", "ready"])
	bell.free()


func test_the_node_is_an_instance_of_its_class() -> void:
	assert_true(Engine.get_meta("is_bell").call(add_node(Bell.new())))
	assert_false(Engine.get_meta("is_bell").call(self))
	expect_error("E215: Bell cannot be constructed with new")
	assert_eq(Engine.get_meta("make_bell").call(), null)


func test_an_error_is_printed_at_its_typescript_line_and_returns_an_empty_value() -> void:
	var source := FileAccess.get_file_as_string("res://test/runtime/godot/bell.ts")
	expect_error("godot/bell.ts:%d" % source.left(source.find("cracked")).split("\n").size())
	assert_eq(add_node(Bell.new()).crack(), Vector3.ZERO)


func test_an_error_in_each_frame_is_printed_once() -> void:
	expect_error("went wrong")
	add_node(Shell.new("Faulty"))
	await wait_frames(12)


func test_raw_methods_skip_conversion_and_fallbacks_apply() -> void:
	var shell: Shell = add_node(Shell.new("Options"))
	var list := []
	shell.append(list)
	assert_eq(list, [1])
	expect_error("Nothing was found")
	assert_eq(shell.find(), -1)


func test_an_invalid_class_leaves_a_node_with_stub_methods() -> void:
	expect_error('Did you mean "Options"?')
	expect_error("The shell of Bell must extend Node3D")
	assert_eq(add_node(Shell.new("Optons")).find(), 0)
	assert_eq(add_node(Shell.new("Bell")).find(), 0)


func test_a_node_created_on_another_thread_is_attached_when_it_enters_the_tree() -> void:
	var thread := Thread.new()
	thread.start(func() -> Node: return Bell.new())
	var bell: Bell = add_node(thread.wait_to_finish())
	assert_eq(bell.describe({}).calls, ["ready"])


func test_a_call_from_another_thread_is_rejected() -> void:
	expect_error("E210")
	var bell: Bell = add_node(Bell.new())
	var calls := []
	bell.rang.connect(calls.append)
	var thread := Thread.new()
	thread.start(bell._ts.ring_twice.bind(1))
	assert_true(thread.wait_to_finish() in [null, 0])
	assert_eq(calls, [])
