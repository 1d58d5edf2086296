extends Node

var _entities: Array = []
var _bytes := PackedByteArray()


func setup(params: Dictionary) -> void:
	for i: int in int(params.count):
		_entities.append({"pos": Vector3(i, i % 100, -i), "velocity": Vector3(i % 7, i % 11, i % 13)})
	_bytes = var_to_bytes(_entities)


func save() -> void:
	_bytes = var_to_bytes(_entities)


func open() -> void:
	_entities = bytes_to_var(_bytes)


func result() -> Array:
	open()
	var sum := 0.0
	for entity: Dictionary in _entities:
		sum += entity.pos.x + entity.velocity.z
	return [_entities.size(), sum]
