@tool
extends EditorInspectorPlugin
## Shows the components of authoring nodes, and of an entity in the running game, with Godot's own controls.

const ComponentProperties := preload("../../features/scenes/component_properties.gd")
const RemoteEntity := preload("../debugger/remote_entity.gd")
const NodeTarget := preload("node_target.gd")
const Rows := preload("rows.gd")
const Footer := preload("footer.gd")

## Emitted before a node is shown, so that the definitions can be loaded first.
signal inspecting

## The names of the components that are folded, on every entity.
var _folded: Dictionary[String, bool] = {}
var _is_creating_control := false


func _can_handle(object: Object) -> bool:
	if _is_creating_control:
		return false
	var nodes := NodeTarget.get_authoring_nodes(object)
	if nodes:
		inspecting.emit()
	for node in nodes:
		node._authoring.begin_inspection()
		# The multi-node inspector does not connect to the nodes' signals itself.
		if node != object and not node.property_list_changed.is_connected(object.notify_property_list_changed):
			node.property_list_changed.connect(object.notify_property_list_changed)
	return object is RemoteEntity or object is EcsEntity3D or object is EcsEntity2D or not nodes.is_empty()


func _parse_begin(object: Object) -> void:
	if object is RemoteEntity:
		add_custom_control(Rows.create_title(object.title))


## Hides the categories, which would show the name of the entity's proxy script.
func _parse_end(object: Object) -> void:
	if object is RemoteEntity:
		for category in EditorInterface.get_inspector().find_children("*", "EditorInspectorCategory", true, false):
			category.hide()


func _parse_property(
	object: Object, type: Variant.Type, name: String, hint: PropertyHint, hint_string: String, usage: int, wide: bool
) -> bool:
	if name == "components" and object is Node and not NodeTarget.is_authoring(object):
		add_custom_control(Rows.create_warning("Put @tool at the top of this node's script, and reopen the scene, to edit its components here."))
		return false
	if not name.begins_with(ComponentProperties.PREFIX):
		return name == "components"
	var target: Object = object if object is RemoteEntity else NodeTarget.new(object)
	if name == ComponentProperties.END:
		add_custom_control(Footer.new(target))
		return true
	var row: Dictionary = target.component_properties.rows.get(name, {})
	if row.is_empty():
		return true
	if row.kind == "heading":
		add_custom_control(Rows.create_heading(row, target, row.component in _folded, _toggle_fold.bind(object, row.component)))
	elif row.component in _folded:
		return true
	elif row.kind == "retained":
		add_custom_control(Rows.create_retained_row(row, target))
	elif row.kind == "text":
		add_property_editor(name, Rows.Text.new(), false, row.label)
	else:
		# instantiate_property_editor queries every inspector plugin, including this one.
		_is_creating_control = true
		var control := EditorInspector.instantiate_property_editor(object, type, name, hint, hint_string, usage, wide)
		_is_creating_control = false
		if row.header:
			add_custom_control(Rows.create_header(row.header))
		add_property_editor(name, Rows.configure_field(control, row), false, row.label)
	if row.get("warning"):
		add_custom_control(Rows.create_warning(row.warning))
	return true


func _toggle_fold(object: Object, component: String) -> void:
	if not _folded.erase(component):
		_folded[component] = true
	object.notify_property_list_changed()
