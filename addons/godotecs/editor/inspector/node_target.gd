@tool
extends RefCounted
## Applies the inspector's actions to the selected authoring nodes, each as one undo step. debugger/remote_entity.gd has
## the same methods for an entity of the running game.

const ComponentVersions := preload("../../features/scenes/component_versions.gd")
const ComponentProperties := preload("../../features/scenes/component_properties.gd")

var nodes: Array[Node]
var component_properties: ComponentProperties


func _init(inspected: Object) -> void:
	nodes = get_authoring_nodes(inspected)
	component_properties = nodes[0]._authoring.component_properties


## Returns an empty array unless [param inspected] consists only of authoring nodes.
static func get_authoring_nodes(inspected: Object) -> Array[Node]:
	var candidates: Array[Node] = []
	if inspected is Node:
		candidates = [inspected]
	elif inspected != null and inspected.is_class("MultiNodeEdit"):
		candidates = EditorInterface.get_selection().get_selected_nodes()
	return candidates if candidates.all(is_authoring) else ([] as Array[Node])


## The editor does not run a script without [code]@tool[/code], so such a node shows its plain Dictionary.
static func is_authoring(node: Node) -> bool:
	return (node is EcsEntity3D or node is EcsEntity2D) and node.get(&"_authoring") != null


## Returns the names of the components that all selected nodes have.
func get_component_names() -> Array:
	var is_shared := func(name: Variant) -> bool:
		return nodes.all(func(node: Node) -> bool: return name in node.components)
	return nodes[0].components.keys().filter(is_shared)


func get_stored(component: String, field: String) -> Variant:
	var fields: Variant = nodes[0].components.get(component)
	return fields.get(field) if fields is Dictionary else null


func add_component(component: String) -> void:
	_commit_change("Add %s" % component, func(old: Dictionary) -> Dictionary: return old.merged({component: {}}))


func remove_component(component: String) -> void:
	var remove_entry := func(old: Dictionary) -> Dictionary:
		var copy := old.duplicate()
		copy.erase(component)
		return copy
	_commit_change("Remove %s" % component, remove_entry)


func set_component_enabled(component: String, is_enabled: bool) -> void:
	var key := ComponentProperties.ENABLED_KEY
	if is_enabled:
		_commit_change("Enable %s" % component, ComponentProperties.without_field.bind(component, key))
	else:
		_commit_change("Disable %s" % component, ComponentProperties.with_field.bind(component, key, false))


func discard_field(component: String, field: String) -> void:
	_commit_change("Discard %s.%s" % [component, field], ComponentProperties.without_field.bind(component, field))


func _commit_change(action: String, change: Callable) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, nodes[0])
	for node in nodes:
		var components: Dictionary = change.call(node._authoring.get_migrated_components())
		history.add_do_property(node, &"component_versions", ComponentVersions.new(node).compute_retained_records(components))
		history.add_do_property(node, &"components", components)
		history.add_undo_property(node, &"components", node.components)
		history.add_undo_property(node, &"component_versions", node.component_versions)
	history.commit_action()
