@tool
extends RefCounted
## Writes [code]component_versions[/code], from which src/features/scenes/godot/component-versions.ts migrates a node.
##
## A record is [code]{"version": int, "values": Dictionary, "defaults": Dictionary}[/code]. It is valid only while
## [code]"values"[/code] equals the component's stored values, so values from a script are never migrated by a stale
## record, and a scene instance that overrides [code]components[/code] also overrides the records.

var _node: Node


func _init(node: Node) -> void:
	_node = node


static func has_valid_record(node: Node, component: Variant) -> bool:
	var record: Variant = node.component_versions.get(component)
	var values: Variant = node.components.get(component)
	var recorded_values: Variant = record.get("values") if record is Dictionary else null
	return values is Dictionary and recorded_values is Dictionary and recorded_values == values


## Returns the valid records of the node, and one at the current version for each other component with values.
func compute_records() -> Dictionary:
	var current_records: Dictionary = EcsRuntime.call_tool(&"create_version_records", [_node], {})
	var records := {}
	for component: Variant in _node.components:
		if has_valid_record(_node, component):
			records[component] = _node.component_versions[component]
		elif component in current_records and _node.components[component]:
			records[component] = _with_values(current_records[component], _node.components[component])
	return records


## Returns the records to assign before [param components], an edited copy of the node's migrated components. A
## component that is unknown or could not be migrated keeps its version.
func compute_retained_records(components: Dictionary) -> Dictionary:
	var current_records: Dictionary = EcsRuntime.call_tool(&"create_version_records", [_node], {})
	var migrated: Dictionary = _node._migrate_components()
	var records: Dictionary = _node.component_versions.duplicate()
	for component: Variant in components:
		if component in migrated:
			records.erase(component)
		elif has_valid_record(_node, component):
			if records[component].get("version") != current_records.get(component, {}).get("version"):
				records[component] = _with_values(records[component], components[component])
	return records


## Returns the authoring nodes of the scene [param root] that store [code]components[/code] in its file, rather than
## inherit them from another scene.
static func find_storing_nodes(root: Node) -> Array[Node]:
	var nodes: Array[Node] = []
	var is_authoring := func(node: Node) -> bool: return node is EcsEntity3D or node is EcsEntity2D
	var scene := PackedScene.new()
	if not (root.find_children("*") + [root]).any(is_authoring) or scene.pack(root) != OK:
		return nodes
	var state := scene.get_state()
	for node_index in state.get_node_count():
		for property_index in state.get_node_property_count(node_index):
			if state.get_node_property_name(node_index, property_index) == &"components":
				var node := root.get_node(state.get_node_path(node_index))
				if is_authoring.call(node):
					nodes.append(node)
	return nodes


static func _with_values(record: Dictionary, values: Dictionary) -> Dictionary:
	return record.merged({"values": values.duplicate(true)}, true)
