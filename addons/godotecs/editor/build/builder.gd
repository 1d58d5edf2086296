@tool
extends Node
## Runs "godotecs build --watch" for a project that has TypeScript, and forwards its reports.

const Settings := preload("../settings.gd")
const _COMMAND := "dist/tooling/cli/main.js"
const _BUILD_TIMEOUT_MS := 60_000

## A BuildReport of src/tooling/cli/report.ts.
signal reported(report: Dictionary)

## The result of OS.execute_with_pipe, or empty if no watcher is running.
var _watcher := {}
## The settings that the watcher was started with.
var _watcher_config: Array = []
var _stdout_buffer := PackedByteArray()
var _stderr_text := ""
var _report_count := 0
var _was_ok := true


func _ready() -> void:
	set_process(false)


func _process(_delta: float) -> void:
	_poll_watcher()


func _exit_tree() -> void:
	_stop_watcher()


## Starts, stops or restarts the watcher to match the project's settings. A failed start is not retried.
func update_watcher() -> void:
	var config := _get_watcher_config()
	if config == _watcher_config:
		return
	_stop_watcher()
	_watcher_config = config
	if config:
		_start_watcher()


## Waits until the bundle is up to date. Returns false if the build failed.
func build_now() -> bool:
	if _watcher:
		_poll_watcher()
	if _watcher.is_empty():
		_watcher_config = []
	var previous_watcher := _watcher.duplicate()
	var previous_report_count := _report_count
	update_watcher()
	if _watcher and _watcher == previous_watcher:
		_watcher.stdio.store_line("")
	var deadline := Time.get_ticks_msec() + _BUILD_TIMEOUT_MS
	while _watcher and _report_count == previous_report_count:
		OS.delay_msec(1)
		_poll_watcher()
		if Time.get_ticks_msec() > deadline:
			_stop_watcher()
			_report_failure("E522", 'The build timed out after 60 seconds. Run "npx godotecs build" in a terminal to see the cause.')
	return _report_count == previous_report_count or _was_ok


## Returns an empty array if the project has nothing to build.
func _get_watcher_config() -> Array:
	var entry := str(Settings.get_value(Settings.ENTRY))
	if not Settings.get_value(Settings.BUILD) or not FileAccess.file_exists(entry):
		return []
	# The command reads project.godot only at startup, so a change to that file requires a restart.
	return [str(Settings.get_value(Settings.NODE)), _find_command(), FileAccess.get_md5("res://project.godot")]


func _start_watcher() -> void:
	var command: String = _watcher_config[1]
	if command.is_empty():
		var hint := 'Run "npm install --save-dev PATH/godotecs-VERSION.tgz" in the project, or disable %s.' % Settings.BUILD
		# Only a warning, because a bundle that was built elsewhere can still run.
		_report_failure("E520", "The game's TypeScript is not being built, because the npm package is missing. " + hint, false)
		return
	var project := ProjectSettings.globalize_path("res://")
	var arguments := [command, "build", "--watch", "--json", "--exit-with-stdin", "--project", project]
	_watcher = OS.execute_with_pipe(_watcher_config[0], arguments, false)
	_was_ok = true
	_stderr_text = ""
	_stdout_buffer.clear()
	set_process(true)
	if _watcher.is_empty():
		_report_start_failure()


func _stop_watcher() -> void:
	set_process(false)
	if _watcher and OS.is_process_running(_watcher.pid):
		OS.kill(_watcher.pid)
	_watcher = {}


func _poll_watcher() -> void:
	if _watcher.is_empty():
		return
	var is_running := OS.is_process_running(_watcher.pid)
	_stderr_text = (_stderr_text + _read_available(_watcher.stderr).get_string_from_utf8()).right(1000)
	_stdout_buffer.append_array(_read_available(_watcher.stdio))
	while 10 in _stdout_buffer:
		var end := _stdout_buffer.find(10)
		var line := JSON.new()
		var is_report := line.parse(_stdout_buffer.slice(0, end).get_string_from_utf8()) == OK and line.data is Dictionary
		_stdout_buffer = _stdout_buffer.slice(end + 1)
		if is_report:
			_emit_report(line.data)
	if not is_running:
		_watcher = {}
		set_process(false)
		# The watcher exits by itself after reporting a project configuration error.
		if _was_ok or _stderr_text:
			_report_start_failure()


func _report_start_failure() -> void:
	var hint := "Install Node 26 or later, or set its path in the project setting %s." % Settings.NODE
	_report_failure("E521", ('The build failed to start with the Node executable "%s". %s\n%s' % [_watcher_config[0], hint, _stderr_text]).strip_edges())


func _report_failure(code: String, message: String, is_error := true) -> void:
	var diagnostics := [{"code": code, "message": message, "file": "", "line": 0, "column": 0}]
	var lists := {"errors": diagnostics, "warnings": []} if is_error else {"errors": [], "warnings": diagnostics}
	_emit_report(lists.merged({"ok": not is_error, "changed": false}))


func _emit_report(report: Dictionary) -> void:
	_report_count += 1
	_was_ok = report.ok
	reported.emit(report)


static func _read_available(pipe: FileAccess) -> PackedByteArray:
	var byte_count := pipe.get_length()
	return pipe.get_buffer(byte_count) if byte_count > 0 else PackedByteArray()


## Returns the path of the package's CLI, using Node's package resolution, or "" if it is not installed.
static func _find_command() -> String:
	var directory := ProjectSettings.globalize_path("res://").simplify_path()
	while true:
		# The second candidate is for the add-on's own checkout.
		for package: String in [directory.path_join("node_modules/godotecs"), directory]:
			if FileAccess.file_exists(package.path_join(_COMMAND)):
				return package.path_join(_COMMAND)
		if directory == directory.get_base_dir():
			break
		directory = directory.get_base_dir()
	return ""
