@tool
extends RefCounted
## Prevents an export that has begun from replacing the previous one. Godot has no API to abort an export.
##
## It does abort, before it writes anything, when the preset's template is missing. A pack alone needs no template,
## so the previous pack is restored afterwards.

const _TEMPLATES: Array[String] = ["custom_template/debug", "custom_template/release"]

var _preset: EditorExportPreset
var _templates := {}
var _pack := ""


func _init(preset: EditorExportPreset, path: String) -> void:
	_preset = preset
	for option in _TEMPLATES:
		if preset.has(option):
			_templates[option] = preset.get(option)
			preset.set(option, "none, because GodotECS aborted this export")
	if path.get_extension().to_lower() in ["pck", "zip"]:
		_pack = path if path.is_absolute_path() else "res://".path_join(path)
		if FileAccess.file_exists(_pack):
			DirAccess.rename_absolute(_pack, _get_backup_path())


## Call it when the export has ended.
func restore() -> void:
	for option: String in _templates:
		_preset.set(option, _templates[option])
	if _pack and FileAccess.file_exists(_pack):
		DirAccess.remove_absolute(_pack)
	if _pack and FileAccess.file_exists(_get_backup_path()):
		DirAccess.rename_absolute(_get_backup_path(), _pack)


func _get_backup_path() -> String:
	return "%s.%d.backup" % [_pack, OS.get_process_id()]
