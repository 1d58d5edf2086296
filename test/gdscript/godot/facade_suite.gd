## Creates a separate world for each test.
extends "res://test/support/godot/suite.gd"

var world: EcsWorld


func before_each() -> void:
	world = add_node(EcsWorld.new())


func components_at(x: float, y := 0.0, z := 0.0) -> Dictionary:
	return {"LocalTransform": {"pos": Vector3(x, y, z)}}


func read_x_positions(query: EcsQuery) -> Array:
	return Array(query.read("LocalTransform", "pos.x"))
