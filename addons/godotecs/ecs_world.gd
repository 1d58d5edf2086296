@icon("icons/ecs_world.svg")
class_name EcsWorld
extends Node
## A world whose lifetime is tied to its scene.
##
## While this node is in the tree, [code]Ecs[/code] operates on its world and updates it each frame. Its entities,
## systems, observers and singletons are destroyed when the node is freed. Component definitions remain, because all
## worlds share them.[br][br]
## It can be the scene's root or any other node. Its world is active before any [method Node._ready] in the scene runs.
## If several are in the tree, the last one to enter is active and the others are suspended.

## The seed for the random numbers of systems and jobs. It is read when the node first enters the tree.
@export var random_seed := 0

var _ts := EcsRuntime.attach(self, "EcsWorld")


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and not tree_exited.is_connected(_on_tree_exited):
		tree_exited.connect(_on_tree_exited)
	_ts.notify.call(what)


func _on_tree_exited() -> void:
	_ts._on_tree_exited.call()
