extends Node3D
## The swarm's camera, statistics and command line. flock.ts simulates the birds, and the node Birds renders them.

const SWAY := 0.5
const SWAY_SPEED := 0.12
const HAWK_RADIUS := 9.0
const STATS_INTERVAL_USEC := 250_000

var _ts := EcsRuntime.attach(self, "Swarm") if EcsRuntime.is_game_loaded() else {}
## The frame after which the game quits, or 0 to run until the window is closed.
var _last_frame := 0
var _sway := 0.0
var _frame_count := 0
var _first_frame_usec := 0
var _frame_start_usec := 0
## Accumulated since the statistics were last displayed.
var _interval_stats := {"start_usec": 0, "frames": 0, "ecs_usec": 0}

@onready var _camera: Camera3D = %Camera
@onready var _birds: EcsMultiMesh3D = %Birds


func _ready() -> void:
	_last_frame = _parse_count_argument("--frames", 0)
	var entities := _parse_count_argument("--entities", 100_000)
	if _ts.is_empty() or _last_frame < 0 or entities < 0:
		process_mode = PROCESS_MODE_DISABLED
		_birds.hide()
		get_tree().quit(1)
		return
	spawn_birds(entities)
	get_tree().process_frame.connect(func() -> void: _frame_start_usec = Time.get_ticks_usec())
	_first_frame_usec = Time.get_ticks_usec()


func _process(delta: float) -> void:
	_sway += SWAY_SPEED * delta
	(%Orbit as Node3D).rotation.y = SWAY * sin(_sway)
	# The node would redraw later in this frame. Calling it here includes it in the measured time.
	_birds.redraw()
	_update_stats()
	_frame_count += 1
	if _frame_count == _last_frame:
		_print_report()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse:
		var pointer := (event as InputEventMouse).position
		set_hawk(_camera.project_ray_origin(pointer), _camera.project_ray_normal(pointer), HAWK_RADIUS)


func spawn_birds(count: int) -> void:
	_ts.spawn_birds.call(count)


func set_hawk(from: Vector3, direction: Vector3, reach: float) -> void:
	_ts.set_hawk.call(from, direction, reach)


func get_runtime_info() -> Dictionary:
	return _ts.get_runtime_info.call()


func _update_stats() -> void:
	var now := Time.get_ticks_usec()
	_interval_stats.frames += 1
	_interval_stats.ecs_usec += now - _frame_start_usec
	if now - _interval_stats.start_usec < STATS_INTERVAL_USEC:
		return
	var count := RegEx.create_from_string(r"\B(?=(\d{3})+$)").sub(str(get_runtime_info().get("entities")), ",", true)
	var ecs_ms: float = _interval_stats.ecs_usec / 1000.0 / _interval_stats.frames
	(%ReadOut as Label).text = "%s entities\n%.1f ms to steer, move and upload" % [count, ecs_ms]
	_interval_stats = {"start_usec": now, "frames": 0, "ecs_usec": 0}


func _print_report() -> void:
	var info := get_runtime_info()
	var report := {
		"entities": info.get("entities"),
		"frames": _frame_count,
		"ms_per_frame": snappedf((Time.get_ticks_usec() - _first_frame_usec) / 1000.0 / _frame_count, 0.001),
		"runtime": info.get("runtime"),
		"backend": info.get("backend"),
	}
	print(JSON.stringify(report, "", false))
	get_tree().quit()


## Returns the positive integer after [param flag] in the user arguments, [param fallback] without the flag, or -1 after
## an error.
func _parse_count_argument(flag: String, fallback: int) -> int:
	var arguments := OS.get_cmdline_user_args()
	var index := arguments.find(flag)
	if index < 0:
		return fallback
	var text := arguments[index + 1] if index + 1 < arguments.size() else ""
	if text.is_valid_int() and text.length() < 10 and text.to_int() > 0:
		return text.to_int()
	push_error('E190: %s must be followed by a positive integer, received "%s".' % [flag, text])
	return -1
