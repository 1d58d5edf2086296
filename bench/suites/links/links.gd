extends Node3D
## The leaders all move, as children of this node or by their Velocity. The result counts the followers that kept up.


class Follower:
	extends Node3D
	var leader: Node3D

	func _process(_delta: float) -> void:
		global_transform = leader.global_transform


var _pairs: Array[Array] = []
var _follower_root := Node.new()


func setup(params: Dictionary) -> void:
	add_child(_follower_root)
	for index: int in int(params.count):
		var start := Vector3(0, index, 0)
		if params.get("scripts"):
			var follower := Follower.new()
			follower.leader = _add_node(Node3D.new(), self, start)
			_pairs.append([follower.leader, _add_node(follower, _follower_root, Vector3.ZERO)])
		elif params.follow:
			var entity := Ecs.spawn({"LocalTransform": {"pos": start}, "Velocity": {"value": Vector3(60, 0, 0)}})
			_pairs.append([entity, _add_node(Node3D.new(), _follower_root, Vector3.ZERO)])
			Ecs.links.link(_pairs[-1][1], entity, EcsLinks.Flow.ENTITY_TO_NODE)
		else:
			_pairs.append([_add_node(Node3D.new(), self, start), Ecs.spawn({})])
			Ecs.links.link(_pairs[-1][0], _pairs[-1][1])


func run() -> void:
	position.x += 1
	await get_tree().process_frame


func result() -> int:
	await get_tree().process_frame
	return _pairs.filter(func(pair: Array) -> bool: return _get_position(pair[0]).x > 0 and _get_position(pair[0]) == _get_position(pair[1])).size()


func _get_position(side: Variant) -> Vector3:
	return Ecs.get_entity_pos(side.x, side.y) if side is Vector2i else side.global_position


func _add_node(node: Node3D, parent: Node, at: Vector3) -> Node3D:
	node.position = at
	parent.add_child(node)
	return node
