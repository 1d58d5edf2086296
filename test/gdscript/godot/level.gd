## A scene root that spawns an entity when ready and kills it when it exits the tree.
extends Node

static var removals := []
var hero: Vector2i


func _ready() -> void:
	hero = Ecs.spawn({"Health": {}})
	Ecs.add_system("level", _update)
	Ecs.on_remove("Health", func(_e): removals.append(name))


func _exit_tree() -> void:
	Ecs.kill(hero)


func _update() -> void:
	pass
