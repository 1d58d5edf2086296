extends Node

var _positions := PackedVector3Array()
var _packed := PackedScene.new()
var _scene := EntityScene.new()
var _holder: Node
var _summary := []


func setup(params: Dictionary) -> void:
	for x: int in int(params.count):
		_positions.append(Vector3(x, 0, 0))
	var hull := Node3D.new()
	var root := _scene.add_entity({"LocalTransform": {}})
	for y: int in 2:
		var part := Node3D.new()
		part.position.y = y
		hull.add_child(part)
		part.owner = hull
		_scene.add_entity({"LocalTransform": {"pos": part.position}}, root)
	_packed.pack(hull)
	hull.free()
	Ecs.save_world("user://empty.save")


func nodes() -> void:
	_holder = Node.new()
	add_child(_holder)
	var hull: Node3D
	for pos: Vector3 in _positions:
		hull = _packed.instantiate()
		hull.position = pos
		_holder.add_child(hull)
	_summary = [_holder.get_child_count() * (1 + hull.get_child_count()), hull.position.x]
	_holder.free()


func one_by_one() -> void:
	var hull: Vector2i
	for pos: Vector3 in _positions:
		hull = Ecs.spawn_scene(_scene, pos)
	_finish(hull)


func many() -> void:
	_finish(Ecs.spawn_scene_many(_scene, _positions).back())


func result() -> Array:
	return _summary


func _finish(hull: Vector2i) -> void:
	_summary = [Ecs.get_entity_count(), Ecs.get_entity_pos(hull.x, hull.y).x]
	Ecs.load_world("user://empty.save")
