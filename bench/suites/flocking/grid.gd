extends Node

const RADIUS := 2.0
const X_CELLS := 4

var _positions := PackedVector3Array()
var _velocities := PackedVector3Array()
var _steering := PackedVector3Array()
var _side := 0.0


func setup(params: Dictionary) -> void:
	_side = params.side
	for i: int in int(params.count):
		_positions.append(Vector3(_hash_to_unit(i * 6) * _side, _hash_to_unit(i * 6 + 1) * _side, _hash_to_unit(i * 6 + 2) * _side))
		_velocities.append(Vector3(_hash_to_unit(i * 6 + 3), _hash_to_unit(i * 6 + 4), _hash_to_unit(i * 6 + 5)))
	_steering.resize(_positions.size())


## The grid is dense, as the bounds are known, and has an empty border, so nothing is clamped.
func run() -> void:
	var count := _positions.size()
	var row := ceili(_side / RADIUS * X_CELLS) + 2 * X_CELLS + 1
	var layer := row * (ceili(_side / RADIUS) + 2)
	var starts := PackedInt32Array()
	starts.resize(layer * (ceili(_side / RADIUS) + 2) + 1)
	var cells := PackedInt32Array()
	cells.resize(count)
	var to_cell := Vector3(X_CELLS, 1, 1) / RADIUS
	for i in count:
		var coordinates := Vector3i(_positions[i] * to_cell)
		var cell := coordinates.x + X_CELLS + (coordinates.y + 1) * row + coordinates.z * layer
		cells[i] = cell
		starts[cell] += 1
	var total := 0
	for cell in starts.size():
		total += starts[cell]
		starts[cell] = total
	var order := cells.duplicate()
	var positions := _positions.duplicate()
	var velocities := _velocities.duplicate()
	for i in count:
		var slot := starts[cells[i]] - 1
		starts[cells[i]] = slot
		order[slot] = i
		positions[slot] = _positions[i]
		velocities[slot] = _velocities[i]

	var separation := PackedVector3Array()
	separation.resize(count)
	var cohesion := separation.duplicate()
	var counts := PackedInt32Array()
	counts.resize(count)
	# Only the rows ahead are searched: each pair is met once, and counts for both.
	var shifts := PackedInt32Array([0, row, layer - row, layer, layer + row])
	for a in count:
		var position := positions[a]
		var velocity := velocities[a]
		var own_separation := separation[a]
		var own_cohesion := cohesion[a]
		var own_count := counts[a]
		var cell := cells[order[a]]
		for shift in shifts:
			for b in range(starts[cell + shift - X_CELLS] if shift else a + 1, starts[cell + shift + X_CELLS + 1]):
				if position.distance_squared_to(positions[b]) <= RADIUS * RADIUS:
					var offset := positions[b] - position
					var push := offset / offset.length_squared()
					own_separation -= push
					separation[b] += push
					own_cohesion += offset + velocities[b]
					cohesion[b] += velocity - offset
					own_count += 1
					counts[b] += 1
		_steering[order[a]] = own_separation + own_cohesion / own_count - velocity if own_count else Vector3.ZERO


func result() -> Array[float]:
	var numbers: Array[float] = []
	for i in 20:
		var steering := _steering[roundi(i * _steering.size() / 20.0)]
		numbers.append_array([steering.x, steering.y, steering.z])
	return numbers


func _hash_to_unit(n: int) -> float:
	for _round in 2:
		n = ((n ^ (n >> 16)) * 0x45d9f3b) & 0xffffffff
	return (n ^ (n >> 16)) / 4294967296.0
