@tool
extends ResourceFormatLoader
## Loads an [EntityScene] that was saved with a byte order mark, which Godot's parser rejects.

const UTF8_BOM: PackedByteArray = [0xEF, 0xBB, 0xBF]


func _recognize_path(path: String, _type: StringName) -> bool:
	var file := FileAccess.open(path, FileAccess.READ) if path.get_extension() == "tres" else null
	return file != null and file.get_buffer(UTF8_BOM.size()) == UTF8_BOM and file.get_line().contains('"EntityScene"')


func _load(path: String, _original_path: String, _use_sub_threads: bool, _cache_mode: int) -> Variant:
	# The parser accepts only files. This one is deleted when the function returns.
	var temporary_file := FileAccess.create_temp(FileAccess.WRITE, "entity_scene", "tres")
	if temporary_file == null:
		return FileAccess.get_open_error()
	temporary_file.store_buffer(FileAccess.get_file_as_bytes(path).slice(UTF8_BOM.size()))
	temporary_file.flush()
	var scene := ResourceLoader.load(temporary_file.get_path_absolute(), "", ResourceLoader.CACHE_MODE_IGNORE)
	if scene == null:
		return ERR_PARSE_ERROR
	return scene
