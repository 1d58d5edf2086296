## The facade's look-ups as one would write them in GDScript alone.
extends Node

var _versions := PackedInt32Array()
var _components: Array[Dictionary] = []


func spawn(components: Dictionary) -> Vector2i:
	_versions.append(1)
	_components.append(components)
	return Vector2i(_versions.size() - 1, 1)


func get_entity_count() -> int:
	return _versions.size()


## It stands for its own one query.
func query(_all: Array) -> Object:
	return self


func count() -> int:
	return _components.size()


func is_alive(entity: Vector2i) -> bool:
	return entity.x >= 0 and entity.x < _versions.size() and _versions[entity.x] == entity.y


func get_entity_pos(index: int, version: int) -> Vector3:
	if index < 0 or index >= _versions.size() or _versions[index] != version:
		return Vector3.ZERO
	return _components[index]["LocalTransform"]["pos"]


func has_component(entity: Vector2i, component: String) -> bool:
	if entity.x < 0 or entity.x >= _versions.size() or _versions[entity.x] != entity.y:
		return false
	return _components[entity.x].has(component)


func get_field(entity: Vector2i, component: String, field: String) -> Variant:
	if entity.x < 0 or entity.x >= _versions.size() or _versions[entity.x] != entity.y:
		return null
	return _components[entity.x][component][field]


func set_field(entity: Vector2i, component: String, field: String, value: Variant) -> bool:
	if entity.x < 0 or entity.x >= _versions.size() or _versions[entity.x] != entity.y:
		return false
	_components[entity.x][component][field] = value
	return true


func get_component(entity: Vector2i, component: String) -> Dictionary:
	if entity.x < 0 or entity.x >= _versions.size() or _versions[entity.x] != entity.y:
		return {}
	return _components[entity.x][component].duplicate()


func set_component(entity: Vector2i, component: String, values: Dictionary) -> bool:
	if entity.x < 0 or entity.x >= _versions.size() or _versions[entity.x] != entity.y:
		return false
	_components[entity.x][component].merge(values, true)
	return true
