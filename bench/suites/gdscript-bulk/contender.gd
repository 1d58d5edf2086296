## Times the part of each run between begin() and end(), and keeps the positions that the result is worked out from.
extends Node

var count: int
var positions := PackedVector3Array()

var _started := 0
var _times: Array[float] = []


func begin() -> void:
	_started = Time.get_ticks_usec()


func end(repeats := 1.0) -> void:
	_times.append((Time.get_ticks_usec() - _started) / repeats)


func create_positions(spacing: float) -> PackedVector3Array:
	return PackedVector3Array(range(count).map(func(i: int) -> Vector3: return Vector3(i * spacing, 0, 0)))


## The mean of the middle half, as the clock counts whole microseconds.
func metric() -> float:
	_times.sort()
	var quarter := _times.size() >> 2
	var middle := _times.slice(quarter, _times.size() - quarter)
	_times.clear()
	return middle.reduce(func(sum: float, time: float) -> float: return sum + time) * 1000.0 / middle.size() / count


func summary() -> Dictionary:
	var sum := 0.0
	for position: Vector3 in positions:
		sum += position.x
	return {"count": positions.size(), "sum": sum}
