@tool
extends RefCounted
## Selects the host's files for an export. It uses no editor class, so that tests can run it on every platform.

## The name of the target's host, such as "linux.x86_64". Empty if there is none.
var tag: String


## [param features] are those of an export preset.
func _init(features: PackedStringArray) -> void:
	tag = EcsRuntime.find_host(func(feature: String) -> bool: return feature in features)


## Returns the paths of the host that belong in the pack, and those that belong beside the executable.
func list_files() -> Dictionary[String, Array]:
	var files: Dictionary[String, Array] = {"packed": [EcsRuntime.BIN + "host.js"], "shared": []}
	var directory := EcsRuntime.BIN + tag
	for file in DirAccess.get_files_at(directory):
		# On Windows, the editor loads a temporary copy of the host with this prefix.
		if not file.begins_with("~"):
			files["packed" if file.ends_with(".gdextension") else "shared"].append(directory.path_join(file))
	return files
