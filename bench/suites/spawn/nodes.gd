extends Node

var _count := 0
var _usec := 0
var _holder := Node.new()


func setup(params: Dictionary) -> void:
	_count = params.count


func run() -> void:
	_holder.free()
	_holder = Node.new()
	add_child(_holder)
	var holder := _holder
	var start := Time.get_ticks_usec()
	for x: int in _count:
		var node := Node3D.new()
		node.position = Vector3(x, 0, 0)
		holder.add_child(node)
	_usec = Time.get_ticks_usec() - start


func metric() -> float:
	return _usec * 1000.0 / _count


func result() -> Array[float]:
	var sum := 0.0
	for node: Node3D in _holder.get_children():
		sum += node.position.x
	return [_holder.get_child_count(), sum]
