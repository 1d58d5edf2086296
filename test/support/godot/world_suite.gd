## Runs each test in a world of its own.
extends "res://test/support/godot/suite.gd"

const NONE := Vector2i(-1, 0)

var world: Node


func before_each():
	replace_world()


func replace_world():
	if is_instance_valid(world):
		world.free()
	world = add_node(EcsWorld.new())


func create_freed_object():
	var node = Node.new()
	node.free()
	return node


## The values of each event of this name, from now on.
func record_events(event: String) -> Array:
	var received := []
	Ecs.signals.get_event_signal(event).connect(func(values): received.append(values))
	return received
