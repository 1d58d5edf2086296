extends MultiMeshInstance3D

const STEP := 1.0 / 64.0

var _count := 0
var _smooth := false
var _alpha := 0.5
var _positions := PackedVector3Array()
var _velocities := PackedVector3Array()
var _rotations: Array[Quaternion] = []
var _scales := PackedFloat32Array()
var _colors := PackedColorArray()
var _previous_rotations: Array[Quaternion] = []
var _previous_scales := PackedFloat32Array()
var _buffer := PackedFloat32Array()


func setup(params: Dictionary) -> void:
	_count = params.count
	_smooth = params.smooth
	for x: int in _count:
		_positions.append(Vector3(x, 0, 0))
		_velocities.append(Vector3(0, 2, -1))
		_rotations.append(Quaternion.IDENTITY)
		_scales.append(1.0)
		_colors.append(Color(1, 0.5, 0.25))
		_buffer.append_array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
		if _smooth:
			_buffer.append_array([0, 0, 0, 0])
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = _smooth
	multimesh.mesh = BoxMesh.new()
	multimesh.custom_aabb = AABB(Vector3.ONE * -1e6, Vector3.ONE * 2e6)
	multimesh.instance_count = _count


# Each loop is written out, as a call for each entity would cost more than its work. Locals are quicker than members.
func positions() -> void:
	var current := _positions
	var velocities := _velocities
	var colors := _colors
	var buffer := _buffer
	var alpha := _alpha
	if _smooth:
		for i: int in _count:
			var from := current[i]
			var step := velocities[i] * STEP
			current[i] = from + step
			var next := from + step * alpha
			var color := colors[i]
			var offset := i * 16
			buffer[offset + 3] = next.x
			buffer[offset + 7] = next.y
			buffer[offset + 11] = next.z
			buffer[offset + 12] = color.r
			buffer[offset + 13] = color.g
			buffer[offset + 14] = color.b
			buffer[offset + 15] = color.a
	else:
		for i: int in _count:
			var next := current[i] + velocities[i] * STEP
			current[i] = next
			var offset := i * 12
			buffer[offset + 3] = next.x
			buffer[offset + 7] = next.y
			buffer[offset + 11] = next.z
	multimesh.buffer = buffer


func transforms() -> void:
	var current := _positions
	var velocities := _velocities
	var rotations := _rotations
	var scales := _scales
	var colors := _colors
	var buffer := _buffer
	var alpha := _alpha
	var smooth := _smooth
	var stride := 16 if smooth else 12
	if smooth:
		_previous_rotations = rotations.duplicate()
		_previous_scales = scales.duplicate()
	var previous_rotations := _previous_rotations
	var previous_scales := _previous_scales
	for i: int in _count:
		var from := current[i]
		var next := from + velocities[i] * STEP
		current[i] = next
		var offset := i * stride
		var axes: Basis
		if smooth:
			next = from.lerp(next, alpha)
			axes = Basis(previous_rotations[i].slerp(rotations[i], alpha)) * lerpf(previous_scales[i], scales[i], alpha)
			var color := colors[i]
			buffer[offset + 12] = color.r
			buffer[offset + 13] = color.g
			buffer[offset + 14] = color.b
			buffer[offset + 15] = color.a
		else:
			axes = Basis(rotations[i]) * scales[i]
		var x := axes.x
		var y := axes.y
		var z := axes.z
		buffer[offset] = x.x
		buffer[offset + 1] = y.x
		buffer[offset + 2] = z.x
		buffer[offset + 3] = next.x
		buffer[offset + 4] = x.y
		buffer[offset + 5] = y.y
		buffer[offset + 6] = z.y
		buffer[offset + 7] = next.y
		buffer[offset + 8] = x.z
		buffer[offset + 9] = y.z
		buffer[offset + 10] = z.z
		buffer[offset + 11] = next.z
	multimesh.buffer = buffer


func result() -> Array:
	return [multimesh.instance_count] + Array(multimesh.buffer.slice(-16 if _smooth else -12))
