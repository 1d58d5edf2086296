@tool
extends RefCounted
## Adds the nodes that affect frustum culling to a group, for src/features/rendering/godot/view-frusta.ts.
##
## It handles every [signal SceneTree.node_added], which would be too slow in TypeScript.

const GROUP := &"_ecs_culling_sources"


func _init() -> void:
	assert(false, "culling_sources.gd has only static functions. Do not instantiate it.")


static func watch_tree(tree: SceneTree) -> void:
	if Engine.is_editor_hint() or tree.node_added.is_connected(_register_node):
		return
	tree.node_added.connect(_register_node)
	_register_node(tree.root)
	for node in tree.root.find_children("*", "", true, false):
		_register_node(node)


static func _register_node(node: Node) -> void:
	if node is Viewport or node is Light3D or node is ReflectionProbe or node is VoxelGI:
		node.add_to_group(GROUP)
