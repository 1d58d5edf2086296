extends Node

const PlainWorld := preload("plain_world.gd")

## Ecs, or a node with the same methods.
var _api: Variant
var _entities: Array[Vector2i] = []
var _found := 0.0


func setup(params: Dictionary) -> void:
	_api = Ecs
	if params.plain:
		_api = PlainWorld.new()
		add_child(_api)
	for i: int in params.count:
		var health := {"value": float(i), "max": 100.0}
		_entities.append(_api.spawn({"LocalTransform": {"pos": Vector3(i, 0, 0)}, "Health": health}))


func run_get_entity_count() -> void:
	_found = 0
	for _entity: Vector2i in _entities:
		_found += _api.get_entity_count()


func run_query_count() -> void:
	var query: Variant = _api.query(["Health"])
	_found = 0
	for _entity: Vector2i in _entities:
		_found += query.count()


func run_is_alive() -> void:
	_found = 0
	for entity: Vector2i in _entities:
		if _api.is_alive(entity):
			_found += 1


func run_get_entity_pos() -> void:
	_found = 0
	for entity: Vector2i in _entities:
		_found += _api.get_entity_pos(entity.x, entity.y).x


func run_has_component() -> void:
	_found = 0
	for entity: Vector2i in _entities:
		if _api.has_component(entity, "Health"):
			_found += 1


func run_get_field() -> void:
	_found = 0
	for entity: Vector2i in _entities:
		_found += _api.get_field(entity, "Health", "value")


func run_set_field() -> void:
	for entity: Vector2i in _entities:
		_api.set_field(entity, "Health", "value", 7.0)


func run_get_component() -> void:
	_found = 0
	for entity: Vector2i in _entities:
		_found += _api.get_component(entity, "Health")["value"]


func run_set_component() -> void:
	for entity: Vector2i in _entities:
		_api.set_component(entity, "Health", {"value": 7.0})


func result() -> Dictionary:
	var health := 0.0
	for entity: Vector2i in _entities:
		health += _api.get_field(entity, "Health", "value")
	return {"found": _found, "health": health}
