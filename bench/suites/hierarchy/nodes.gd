extends Node

var _roots: Array[Node3D] = []
var _nodes: Array[Node3D] = []


func setup(params: Dictionary) -> void:
	var size: int = params.size
	var branching: float = params.branching
	for index: int in int(params.count):
		var node := Node3D.new()
		var tree_index := index % size
		if tree_index == 0:
			add_child(node)
			_roots.append(node)
		else:
			node.position.y = 1
			_nodes[index - tree_index + floori((tree_index - 1) / branching)].add_child(node)
		_nodes.append(node)


func run() -> void:
	for root in _roots:
		root.position += Vector3.RIGHT
	for node in _nodes:
		node.get_global_transform()


func result() -> Array[float]:
	var sums: Array[float] = [0, 0]
	for node in _nodes:
		sums[0] += node.global_position.x
		sums[1] += node.global_position.y
	return sums
