@tool
extends RefCounted
## An entity of the running game, or its world's singletons, as an object for the inspector.

const ComponentProperties := preload("../../features/scenes/component_properties.gd")

## Requests an action from src/editor/debugger/session.ts.
signal action_requested(action: String, world: int, arguments: Array)

var subject: String
var world: int
var title := ""
var is_entity := false
var component_properties := ComponentProperties.new()


func _init(subject_key := "", world_id := 0) -> void:
	subject = subject_key
	world = world_id


func show_properties(property_list: Dictionary) -> void:
	var has_changed: bool = component_properties.update(property_list.rows) or title != property_list.title
	title = property_list.title
	is_entity = property_list.isEntity
	if has_changed:
		notify_property_list_changed()


func get_component_names() -> Array:
	return component_properties.rows.values().map(func(row: Dictionary) -> String: return row.component)


func add_component(component: String) -> void:
	action_requested.emit("add", world, [subject, component])


func remove_component(component: String) -> void:
	action_requested.emit("remove", world, [subject, component])


func set_component_enabled(component: String, is_enabled: bool) -> void:
	action_requested.emit("set", world, [subject, component, ComponentProperties.ENABLED_KEY, is_enabled])


func destroy() -> void:
	action_requested.emit("destroy", world, [subject])


func _get_property_list() -> Array[Dictionary]:
	return component_properties.get_properties()


func _get(property: StringName) -> Variant:
	return component_properties.get_value(property)


func _set(property: StringName, value: Variant) -> bool:
	var names := ComponentProperties.parse_property_name(property)
	if names.is_empty() or property not in component_properties.rows:
		return false
	component_properties.rows[property].value = value
	action_requested.emit("set", world, [subject, names[0], names[1], value])
	return true


func _property_can_revert(property: StringName) -> bool:
	return component_properties.can_revert(property)


func _property_get_revert(property: StringName) -> Variant:
	return component_properties.get_default(property)


# The inspector calls the following methods by name.
func _get_editor_name() -> String:
	return "Running game"


func _dont_undo_redo() -> bool:
	return true


func _hide_script_from_inspector() -> bool:
	return true


func _hide_metadata_from_inspector() -> bool:
	return true
