@tool
@icon("icons/ecs_entity_3d.svg")
class_name EcsEntity3D
extends Node3D
## An entity that is authored in the editor.
##
## Add components in the inspector. At run time, the node creates an entity with those components, a
## [code]LocalTransform[/code] from its transform and a [code]Name[/code] from its name. Descendant EcsEntity3D nodes
## become child entities. Freeing the node destroys the entity, and a node that follows its entity is freed when the
## entity is destroyed.
## [br][br]A script that extends this class needs [code]@tool[/code] for the inspector to show its components.

## The node's behaviour after its entity has been created.
enum Role {
	FOLLOW_ENTITY, ## The entity's transform is copied to the node, which moves its child meshes or sprites.
	LEAD_ENTITY, ## The node's transform, set by a script or an animation, is copied to the entity.
	VANISH, ## The node and its descendants are freed, and the entities remain. Render them with [EcsMultiMesh3D].
}

const _Authoring := preload("features/scenes/authoring.gd")

## The node's behaviour after its entity has been created. Read when the node enters the tree.
@export var role := Role.FOLLOW_ENTITY
## The version and the defaults that each of [member components] was authored with, for the component's
## [code]migrate[/code]. The editor maintains it.
@export_storage var component_versions: Dictionary = {}:
	set(value):
		component_versions = value
		_components_changed()
		_authoring.refresh()
## The entity's components, in the format of [code]Ecs.spawn[/code]: [code]{"Health": {"value": 50.0}}[/code]. An entity
## field stores the [NodePath] of another entity node, and [code]"$enabled": false[/code] disables a component.
## Assigning a new Dictionary updates only the fields that differ from the previous one.
@export var components: Dictionary = {}:
	set(value):
		components = value
		_authoring.record_versions()
		_components_changed()
		_authoring.refresh()

var _ts := EcsRuntime.attach(self, "EcsEntity3D")
var _authoring := _Authoring.new(self)


## Returns the node's entity, which exists from [method Node._ready] on, or [code]Vector2i(-1, 0)[/code] outside the
## tree.
func get_entity() -> Vector2i:
	return _ts.get_entity.call()


## Converts this node and its descendant entity nodes to an [EntityScene], which spawns much faster than nodes. Prints
## an error and returns [code]null[/code] if an entity field refers to a node outside this subtree.
func bake() -> EntityScene:
	return _Authoring.to_scene(_bake_entities())


func _notification(what: int) -> void:
	_ts.notify.call(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _authoring.get_warnings()


func _get_property_list() -> Array[Dictionary]:
	return _authoring.get_properties()


func _get(property: StringName) -> Variant:
	return _authoring.component_properties.get_value(property)


func _set(property: StringName, value: Variant) -> bool:
	return _authoring.edit_property(property, value)


func _property_can_revert(property: StringName) -> bool:
	return _authoring.component_properties.can_revert(property)


func _property_get_revert(property: StringName) -> Variant:
	return _authoring.component_properties.get_default(property)


# Undo restores the entire Dictionary, including stored values that have no property editor.
func _get_linked_undo_properties(property: String, _value: Variant) -> PackedStringArray:
	var is_component_field := property.begins_with(_Authoring.ComponentProperties.PREFIX)
	return ["components", "component_versions"] if is_component_field else []


func _components_changed() -> void:
	_ts._components_changed.call()


func _sync_with_tree() -> void:
	_ts._sync_with_tree.call()


func _migrate_components() -> Dictionary:
	return _ts._migrate_components.call()


func _bake_entities() -> Array:
	return _ts._bake_entities.call()
