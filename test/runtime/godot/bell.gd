extends Node3D
## The shell of Bell in bell.ts.

signal rang(times: int)

@export var pitch := 440.0

var _ts := EcsRuntime.attach(self, "Bell")


func _notification(what: int) -> void:
	_ts.notify.call(what)


func ring_twice(times: int) -> int:
	return _ts.ring_twice.call(times)


func describe(extra: Dictionary) -> Dictionary:
	return _ts.describe.call(extra)


func crack() -> Vector3:
	return _ts.crack.call()
