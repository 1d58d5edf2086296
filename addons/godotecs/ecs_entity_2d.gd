@tool
@icon("icons/ecs_entity_2d.svg")
class_name EcsEntity2D
extends Node2D
## An entity that is authored in the editor.
##
## Add components in the inspector. When the scene runs, the node becomes an entity with those components, a
## [code]LocalTransform[/code] from its transform and a [code]Name[/code] from its name. EcsEntity2D nodes below it
## become its children. Freeing the node destroys the entity, and a node that follows its entity is freed when that dies.
## [br][br]A script that extends this class needs [code]@tool[/code] for the inspector to show its components.

## What the node does once its entity exists.
enum Role {
	FOLLOW_ENTITY, ## The node moves with its entity, and so do the meshes or sprites below it.
	LEAD_ENTITY, ## The entity moves with the node, which a script or an animation moves.
	VANISH, ## The node and all below it are freed, and the entities live on. Draw them with [EcsMultiMesh2D].
}

const _Authoring := preload("features/scenes/authoring.gd")

## What the node does once its entity exists. It is read when the node enters the tree.
@export var role := Role.FOLLOW_ENTITY
## The entity's components, as [code]Ecs.spawn[/code] takes them: [code]{"Health": {"value": 50.0}}[/code]. An entity
## field holds the [NodePath] of another such node, and [code]"$enabled": false[/code] switches a component off.
## Assigning a new Dictionary changes the entity in the fields that differ from the old one.
@export var components: Dictionary = {}:
	set(value):
		components = value
		_components_changed()
		_authoring.refresh()

var _ts := EcsRuntime.attach(self, "EcsEntity2D")
var _authoring := _Authoring.new(self)


## The node's entity, from [method Node._ready] on. Outside the tree it is [code]Vector2i(-1, 0)[/code].
func get_entity() -> Vector2i:
	return _ts.get_entity.call()


## This node and the authoring nodes below it as an [EntityScene], which spawns far faster than nodes do. Prints an
## error and returns [code]null[/code] if an entity field points outside them.
func bake() -> EntityScene:
	return _Authoring.to_scene(_baked())


func _notification(what: int) -> void:
	_ts.notify.call(what)
	if what == NOTIFICATION_DRAW:
		_authoring.draw_marker()


func _get_configuration_warnings() -> PackedStringArray:
	return _authoring.get_warnings()


func _get_property_list() -> Array[Dictionary]:
	return _authoring.get_properties()


func _get(property: StringName) -> Variant:
	return _authoring.sheet.get_value(property)


func _set(property: StringName, value: Variant) -> bool:
	return _authoring.edit(property, value)


func _property_can_revert(property: StringName) -> bool:
	return _authoring.sheet.can_revert(property)


func _property_get_revert(property: StringName) -> Variant:
	return _authoring.sheet.get_default(property)


# Undo puts the whole Dictionary back, with any stored value that no control could show.
func _get_linked_undo_properties(property: String, _value: Variant) -> PackedStringArray:
	return ["components"] if property.begins_with(_Authoring.Sheet.PREFIX) else []


func _components_changed() -> void:
	_ts._components_changed.call()


func _settle() -> void:
	_ts._settle.call()


func _baked() -> Array:
	return _ts._baked.call()
