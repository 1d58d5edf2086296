extends Node
## Computes the global transform at which physics interpolation displays its parent. Only Node3D has a method for that.

var _previous := Transform2D.IDENTITY


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		get_tree().physics_frame.connect(_record_transform)
	elif what == NOTIFICATION_EXIT_TREE:
		get_tree().physics_frame.disconnect(_record_transform)
	if what in [NOTIFICATION_ENTER_TREE, NOTIFICATION_RESET_PHYSICS_INTERPOLATION] and is_inside_tree():
		_record_transform()


func get_global_transform_interpolated() -> Transform2D:
	var current := (get_parent() as Node2D).global_transform
	return _previous.interpolate_with(current, Engine.get_physics_interpolation_fraction())


func _record_transform() -> void:
	_previous = (get_parent() as Node2D).global_transform
