@tool
extends RefCounted
## Registers the game's components in the editor's runtime: those of its bundle, and those that its scripts define.

const Authoring := preload("../features/scenes/authoring.gd")
const _ADDON_DIRECTORY := "res://addons/godotecs/"

## Keyed by script path: the modification time, and the script's definition calls as [method, arguments, migrate].
var _scripts: Dictionary[String, Dictionary] = {}
## The bundle's path and hash and all calls, as last loaded. Empty until the definitions are first needed.
var _loaded_state: Array = []


## Loads the definitions unless they are already loaded.
func ensure_loaded() -> void:
	if _loaded_state.is_empty():
		load_definitions()


## Reloads the definitions if they have been loaded.
func reload_if_loaded() -> void:
	if not _loaded_state.is_empty():
		load_definitions()


## Drops the cached calls of [param path]. Needed because modification times have a resolution of one second.
func invalidate_script(path: String) -> void:
	_scripts.erase(path)


## Scans the bundle and the scripts, and redefines the components only if something changed.
func load_definitions() -> void:
	var bundle := EcsRuntime.game_bundle_setting()
	var calls := _collect_calls(EditorInterface.get_resource_filesystem().get_filesystem())
	var state := [bundle, FileAccess.get_md5(bundle) if FileAccess.file_exists(bundle) else "", calls]
	if state == _loaded_state:
		return
	_loaded_state = state
	EcsRuntime.call_tool(&"redefine", [bundle, _run_calls.bind(calls)])
	var tree := Engine.get_main_loop() as SceneTree
	for node in Authoring.get_authoring_nodes(tree):
		node._authoring.refresh()
	if tree.edited_scene_root:
		tree.edited_scene_root.propagate_call(&"update_configuration_warnings")


func _run_calls(calls: Array) -> void:
	if calls.is_empty():
		return
	# The editor has no autoloads.
	var facade: Node = load(_ADDON_DIRECTORY + "ecs.gd").new()
	for definition_call: Array in calls:
		var arguments: Array = definition_call[1].duplicate()
		if definition_call[2] and arguments.size() == 3 and arguments[2] is Dictionary:
			arguments[2] = arguments[2].merged({"migrate": _run_migrate.bindv(definition_call[2])})
		facade.callv(definition_call[0], arguments)
	facade.free()


## [param expression] is the source of the "migrate" option. Any result but a Dictionary is shown in the node's warning.
static func _run_migrate(old_values: Dictionary, from_version: int, path: String, expression: String) -> Variant:
	var migrate := Callable(load(path), expression)
	return migrate.call(old_values, from_version) if migrate.is_valid() else "not a static function of the defining script"


func _collect_calls(directory: EditorFileSystemDirectory) -> Array:
	var calls := []
	if directory.get_path() == _ADDON_DIRECTORY:
		return calls
	for index in directory.get_file_count():
		var path := directory.get_file_path(index)
		if path.get_extension() == "gd" and FileAccess.file_exists(path):
			var time := FileAccess.get_modified_time(path)
			if path not in _scripts or _scripts[path].time != time:
				_scripts[path] = {"time": time, "calls": _parse_calls(path)}
			calls.append_array(_scripts[path].calls)
	for index in directory.get_subdir_count():
		calls.append_array(_collect_calls(directory.get_subdir(index)))
	return calls


func _parse_calls(path: String) -> Array:
	var calls := []
	for parsed_call: Dictionary in EcsRuntime.call_tool(&"find_definitions", [FileAccess.get_file_as_string(path)], []):
		# The arguments are compiled as a constant, so the compiler evaluates them and no script code runs.
		var script := GDScript.new()
		var base := '"%s"' % path.c_escape() if parsed_call.hasNames else "RefCounted"
		script.source_code = "extends %s\nconst _GODOTECS_ARGUMENTS = [%s]\n" % [base, parsed_call.arguments]
		if script.reload() == OK:
			var migrate: Array = [path, parsed_call.migrate] if parsed_call.get("migrate") else []
			calls.append([parsed_call.method, script.get_script_constant_map()._GODOTECS_ARGUMENTS, migrate])
	return calls
