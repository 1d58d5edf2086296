@icon("../../icons/ecs_links.svg")
class_name EcsLinks
extends Node
## Links nodes to entities, so that a player or a boss can have both a script and an entity.
##
## Available as [code]Ecs.links[/code]. In each frame, the leader's transform is copied to the follower. When the leader
## is destroyed, so is the follower.
## [codeblock]
## func _ready() -> void:
##     Ecs.links.link(self, Ecs.spawn({"Health": {}}))
##
## func apply_damage(damage: float) -> void:
##     var entity := Ecs.links.get_entity(self)
##     Ecs.set_component(entity, "Health", {"value": Ecs.get_component(entity, "Health").value - damage})
## [/codeblock]

## Emitted when a link is removed because its node was freed or its entity was destroyed. [param node] is
## [code]null[/code] if it has been freed, and [param entity] is [code]Vector2i(-1, 0)[/code] if a load or a restore
## removed it.
signal unlinked(node: Node, entity: Vector2i)

## The direction in which the transform is copied.
enum Flow {
	## The node leads. The entity is moved before the world's update, and destroyed when the node is freed.
	NODE_TO_ENTITY,
	## The entity leads. The node is moved after the world's update, and freed when the entity is destroyed.
	ENTITY_TO_NODE,
	## No transform is copied, and the link serves only for lookups. Accepts any [Node].
	NONE,
}

var _ts := EcsRuntime.attach(self, "EcsLinks")


func _notification(what: int) -> void:
	_ts.notify.call(what)


## Links a [Node3D] or a [Node2D] to a [Vector2i] entity, replacing any existing link of [param node]. [param flow] is a
## [enum Flow]. With [param keep_follower], the follower outlives the leader. After a load, the link resolves its entity
## by [param key], which defaults to the node's path.
func link(
	node: Variant, entity: Variant, flow: Variant = Flow.NODE_TO_ENTITY, keep_follower: Variant = false, key: Variant = ""
) -> void:
	_ts.link.call(node, entity, flow, keep_follower, key)


## Returns the entity that was linked with the [String] [param key], or at the path of the [Node] [param key], including
## an entity from a save. Returns [code]Vector2i(-1, 0)[/code] if there is none.
func find_entity(key: Variant) -> Vector2i:
	return _ts.find_entity.call(key)


## Removes the link of [param node] without changing the node or the entity. Returns whether it was linked.
func unlink(node: Variant) -> bool:
	return _ts.unlink.call(node)


## Returns the entity of [param node] or of its nearest linked ancestor, or [code]Vector2i(-1, 0)[/code] if there is
## none.
func get_entity(node: Variant) -> Vector2i:
	return _ts.get_entity.call(node)


## Returns the first node that was linked to [param entity], or [code]null[/code].
func get_linked_node(entity: Variant) -> Node:
	return _ts.get_linked_node.call(entity)


## Returns every node that is linked to [param entity].
func get_linked_nodes(entity: Variant) -> Array:
	return _ts.get_linked_nodes.call(entity)


## Returns the number of links in the active world.
func get_link_count() -> int:
	return _ts.get_link_count.call()
