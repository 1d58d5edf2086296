## The base of every GDScript test file. A failed assertion returns false and the test continues.
extends Node

## Only detects a hang: it is far longer than any wait takes on a busy machine.
const WAIT_TIMEOUT_SECONDS := 120.0

var assertion_count := 0
## The errors of the current test. The runner sets it.
var error_log: ErrorLog


class ErrorLog extends Logger:
	var _messages: PackedStringArray
	var _mutex := Mutex.new()

	func _log_error(
		_function: String, _file: String, _line: int, code: String, rationale: String,
		_editor_notify: bool, _error_type: int, _backtraces: Array[ScriptBacktrace]
	) -> void:
		_mutex.lock()
		_messages.append(code + rationale)
		_mutex.unlock()

	func has_message(text: String) -> bool:
		_mutex.lock()
		var found := text in "\n".join(_messages)
		_mutex.unlock()
		return found


static func send_report(message: Dictionary) -> void:
	printerr("@@test ", JSON.stringify(message))


func before_each() -> void:
	pass


func after_each() -> void:
	pass


func fail(message: String) -> bool:
	assertion_count += 1
	var stack_trace := ""
	for trace: ScriptBacktrace in Engine.capture_script_backtraces():
		for frame: int in trace.get_frame_count():
			if not trace.get_frame_file(frame).begins_with("res://test/support/"):
				stack_trace += "\n    at %s:%d" % [trace.get_frame_file(frame), trace.get_frame_line(frame)]
	send_report({"kind": "fail", "message": message + stack_trace})
	return false


func assert_true(condition: bool, message := "") -> bool:
	return _record_assertion(condition, "true", condition, message)


func assert_false(condition: bool, message := "") -> bool:
	return _record_assertion(not condition, "false", condition, message)


## Types must match too, except that an int equals a float and a String a StringName.
func assert_eq(actual: Variant, expected: Variant, message := "") -> bool:
	var is_equal := _is_equal(actual, expected)
	return _record_assertion(is_equal, "" if is_equal else _format_value(expected), actual, message)


func assert_ne(actual: Variant, unexpected: Variant, message := "") -> bool:
	return _record_assertion(not _is_equal(actual, unexpected), "anything else", actual, message)


## For numbers, vectors, quaternions, colours, bases, transforms, and arrays of them.
func assert_near(actual: Variant, expected: Variant, tolerance := 0.0001, message := "") -> bool:
	var is_near := _is_near(actual, expected, tolerance)
	return _record_assertion(is_near, "" if is_near else "%s within %s" % [_format_value(expected), tolerance], actual, message)


## Declares that this test makes Godot print exactly [param count] errors or warnings containing [param text].
func expect_error(text: String, count := 1) -> void:
	assertion_count += 1
	send_report({"kind": "expect", "text": text, "count": count})


## Waits until every node has processed [param count] more frames.
func wait_frames(count := 1) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func wait_physics_frames(count := 1) -> void:
	for _frame: int in count:
		await get_tree().physics_frame


## Waits for [param condition] to hold, and fails if it takes longer than [param seconds].
func wait_until(condition: Callable, seconds := WAIT_TIMEOUT_SECONDS) -> bool:
	var deadline := Time.get_ticks_msec() + seconds * 1000.0
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return fail("The condition did not hold within %s s" % seconds)
		await wait_frames()
	assertion_count += 1
	return true


## Waits until this process has printed an error or warning that contains [param text].
func wait_for_error(text: String) -> bool:
	return await wait_until(error_log.has_message.bind(text))


## Adds a node below the test, so that it is freed with it.
func add_node(node: Node) -> Variant:
	add_child(node)
	return node


## The next frame as rendered, in a file marked "# @render". With a name it is also saved in .cache/screenshots.
func take_screenshot(file_name := "") -> Image:
	await RenderingServer.frame_post_draw
	var image := get_viewport().get_texture().get_image()
	if file_name:
		var directory := OS.get_environment("SCREENSHOTS")
		DirAccess.make_dir_recursive_absolute(directory)
		image.save_png(directory.path_join(file_name + ".png"))
	return image


func _record_assertion(passed: bool, expected: String, actual: Variant, message: String) -> bool:
	if not passed:
		return fail("%sExpected %s, got %s" % [message + ": " if message else "", expected, _format_value(actual)])
	assertion_count += 1
	return true


static func _format_value(value: Variant) -> String:
	return (str(value) if typeof(value) == TYPE_OBJECT else var_to_str(value)).left(400)


static func _is_number(value: Variant) -> bool:
	return typeof(value) in [TYPE_INT, TYPE_FLOAT]


static func _is_equal(a: Variant, b: Variant) -> bool:
	if a is Array and b is Array:
		return a.size() == b.size() and range(a.size()).all(func(i: int) -> bool: return _is_equal(a[i], b[i]))
	if a is Dictionary and b is Dictionary:
		var same_value := func(key: Variant) -> bool: return b.has(key) and _is_equal(a[key], b[key])
		return a.size() == b.size() and a.keys().all(same_value)
	var string_types := [TYPE_STRING, TYPE_STRING_NAME]
	var both_strings := typeof(a) in string_types and typeof(b) in string_types
	return (typeof(a) == typeof(b) or both_strings or (_is_number(a) and _is_number(b))) and a == b


static func _is_near(a: Variant, b: Variant, tolerance: float) -> bool:
	if _is_number(a) and _is_number(b):
		return absf(a - b) <= tolerance
	var both_arrays := typeof(a) >= TYPE_ARRAY and typeof(b) >= TYPE_ARRAY
	if not both_arrays and typeof(a) != typeof(b):
		return false
	if a is Transform3D:
		return _is_near([a.basis, a.origin], [b.basis, b.origin], tolerance)
	var sizes := {
		TYPE_VECTOR2: 2, TYPE_VECTOR3: 3, TYPE_VECTOR4: 4, TYPE_QUATERNION: 4, TYPE_COLOR: 4,
		TYPE_TRANSFORM2D: 3, TYPE_BASIS: 3,
	}
	if both_arrays and a.size() != b.size():
		return false
	if not both_arrays and typeof(a) not in sizes:
		return a == b
	for i: int in a.size() if both_arrays else sizes[typeof(a)]:
		if not _is_near(a[i], b[i], tolerance):
			return false
	return true
