@tool
extends RefCounted
## The host rejects calls from other threads itself. GodotJS would crash, so under GodotJS each Callable is wrapped. The
## wrapper also converts the values that GodotJS cannot pass: a PackedVector4Array, a freed object and an integer-valued
## float.

const _BOX_KEY := "godotecs box"


func _init() -> void:
	assert(false, "This script has only static members. Do not instantiate it.")


static func guard(callable: Callable, stub: Callable) -> Callable:
	return func(...arguments: Array) -> Variant:
		if OS.get_thread_caller_id() == OS.get_main_thread_id():
			var result: Variant = callable.callv(arguments.map(_sanitize_argument))
			# The result is also null if QuickJS has no stack space left to enter the function.
			return stub.call() if result == null else _unbox_result(result)
		push_error(
			"E210: GodotECS was called from another thread, and did nothing. "
			+ "Call it from the main thread, for example with call_deferred()."
		)
		return stub.call()


## Replaces freed objects with null: GodotJS would bind the address and later confuse a new object there with it. The
## default [param depth] reaches the elements of an array field in a Dictionary of components.
static func _sanitize_argument(value: Variant, depth := 4) -> Variant:
	var type := typeof(value)
	if type == TYPE_PACKED_VECTOR4_ARRAY:
		return Array(value)
	if type == TYPE_OBJECT and not is_instance_valid(value):
		return null
	if depth == 0 or (type != TYPE_DICTIONARY and type != TYPE_ARRAY):
		return value
	var result: Variant = value
	for key: Variant in value.keys() if type == TYPE_DICTIONARY else range(value.size()):
		var member: Variant = _sanitize_argument(value[key], depth - 1)
		if typeof(member) == typeof(value[key]) and is_same(member, value[key]):
			continue
		if is_same(result, value):
			result = _copy_untyped(value)
		result[key] = member
	return result


static func _copy_untyped(container: Variant) -> Variant:
	if container is Array:
		return container.map(func(member: Variant) -> Variant: return member)
	var copy := {}
	copy.merge(container)
	return copy


static func _unbox_result(result: Variant) -> Variant:
	if typeof(result) != TYPE_DICTIONARY or not result.has(_BOX_KEY):
		return result
	return float(result.value) if result[_BOX_KEY] == "float" else result.value.to_vector4_array()
