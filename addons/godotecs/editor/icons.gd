@tool
extends RefCounted
## Looks up the add-on's icons and the editor's built-in icons by name.

const _DIRECTORY := "res://addons/godotecs/icons/"
## Maps the icons' source colours, which suit a dark theme, to their light theme equivalents.
const _LIGHT_COLORS := {
	Color("e0e0e0"): Color("5a5a5a"),
	Color("fc7f7f"): Color("cd3838"),
	Color("8da5f3"): Color("3d64dd"),
	Color("8eef97"): Color("2fa139"),
	Color("ffca5f"): Color("c98200"),
	Color("c38ef1"): Color("9449d6"),
	Color("5fb2ff"): Color("0079f0"),
}

static var _texture_cache: Dictionary[String, Texture2D] = {}


func _init() -> void:
	assert(false, "This script has only static members. Do not instantiate it.")


## Returns the first existing icon of the "|"-separated [param names]: a res:// image, a file in icons/, or an editor
## icon.
static func find_icon(names: String) -> Texture2D:
	for name in names.split("|", false):
		if name.get_extension().to_lower() in ["svg", "png", "webp", "jpg"] and ResourceLoader.exists(name):
			return load(name)
		var addon_path := _DIRECTORY + name.validate_filename() + ".svg"
		if FileAccess.file_exists(addon_path):
			return _render_svg(addon_path)
		if EditorInterface.get_editor_theme().has_icon(name, &"EditorIcons"):
			return get_editor_icon(name)
	return null


static func get_editor_icon(name: StringName) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(name, &"EditorIcons")


static func get_editor_color(name: StringName) -> Color:
	return EditorInterface.get_editor_theme().get_color(name, &"Editor")


## Returns [param pixels] multiplied by the editor's scale.
static func scale_pixels(pixels: float) -> int:
	return roundi(pixels * EditorInterface.get_editor_scale())


## Creates a flat button with an editor [param icon] that follows theme changes.
static func create_button(icon: StringName, tooltip: String, action: Callable) -> Button:
	var new_button := Button.new()
	new_button.theme_type_variation = &"FlatButton"
	new_button.tooltip_text = tooltip
	new_button.accessibility_name = tooltip
	new_button.theme_changed.connect(func() -> void: new_button.icon = get_editor_icon(icon))
	new_button.pressed.connect(action)
	return new_button


## Renders the SVG source, because the imported texture is fixed to the theme and scale at import time.
static func _render_svg(path: String) -> Texture2D:
	var is_light := get_editor_color(&"mono_color").get_luminance() < 0.5
	var key := "%s %s" % [path, is_light]
	if key not in _texture_cache:
		var source := FileAccess.get_file_as_string(path)
		var colors := _LIGHT_COLORS if is_light else {}
		_texture_cache[key] = DPITexture.create_from_string(source, EditorInterface.get_editor_scale(), 1.0, colors)
	return _texture_cache[key]
