extends "contender.gd"

var _nodes: Array[Node3D] = []
var _parent := Node3D.new()
var _work: String


func setup(params: Dictionary) -> void:
	count = params.count
	_work = params.work
	add_child(_parent)
	if _work == "spawn":
		return
	for position: Vector3 in create_positions(1):
		_nodes.append(_add(position))
	positions = create_positions(2)


func read() -> void:
	begin()
	for i: int in count:
		positions[i] = _nodes[i].position
	end()


func write() -> void:
	begin()
	for i: int in count:
		_nodes[i].position = positions[i]
	end()


func spawn() -> void:
	_parent.free()
	_parent = Node3D.new()
	add_child(_parent)
	begin()
	for _i: int in count:
		_add(Vector3.RIGHT)
	end()


func result() -> Dictionary:
	if _work != "read":
		positions = PackedVector3Array(_parent.get_children().map(func(node: Node3D) -> Vector3: return node.position))
	return summary()


func _add(position: Vector3) -> Node3D:
	var node := Node3D.new()
	node.position = position
	_parent.add_child(node)
	return node
