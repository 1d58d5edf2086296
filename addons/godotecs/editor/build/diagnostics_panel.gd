@tool
extends HSplitContainer
## The bottom panel that lists a build's errors and warnings next to the source of the selected one.

const Icons := preload("../icons.gd")

var list := Tree.new()
var source := CodeEdit.new()


func _init() -> void:
	custom_minimum_size.y = Icons.scale_pixels(160)
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	list.hide_root = true
	list.hide_folding = true
	list.scroll_horizontal_enabled = false
	list.item_selected.connect(_show_source)
	list.item_activated.connect(_open_externally)
	source.editable = false
	source.gutters_draw_line_numbers = true
	for pane: Control in [list, source]:
		pane.size_flags_horizontal = SIZE_EXPAND_FILL
		add_child(pane)


static func format_location(diagnostic: Dictionary) -> String:
	return "%s:%d:%d" % [diagnostic.file.trim_prefix("res://"), diagnostic.line, diagnostic.column] if diagnostic.file else ""


static func format_message(diagnostic: Dictionary) -> String:
	return "%s: %s" % [diagnostic.code, diagnostic.message] if diagnostic.code else diagnostic.message


func show_report(report: Dictionary) -> void:
	list.clear()
	var root := list.create_item()
	for diagnostic: Dictionary in report.errors + report.warnings:
		var item := root.create_child()
		item.set_metadata(0, diagnostic)
		item.set_icon(0, Icons.get_editor_icon(&"StatusError" if diagnostic in report.errors else &"StatusWarning"))
		item.set_text(0, (format_location(diagnostic) + "\n" + format_message(diagnostic)).strip_edges())
		item.set_autowrap_mode(0, TextServer.AUTOWRAP_WORD_SMART)
		item.set_tooltip_text(0, "Double-click to open it in the external editor configured in Editor Settings.")
	if root.get_child_count() > 0:
		root.get_first_child().select(0)
		_show_source()


func _show_source() -> void:
	var diagnostic: Dictionary = list.get_selected().get_metadata(0)
	source.visible = diagnostic.file != "" and FileAccess.file_exists(diagnostic.file)
	if not source.visible:
		return
	source.text = FileAccess.get_file_as_string(diagnostic.file)
	var line := clampi(int(diagnostic.line) - 1, 0, source.get_line_count() - 1)
	source.set_line_background_color(line, Color(Icons.get_editor_color(&"error_color"), 0.25))
	source.set_line_as_center_visible.call_deferred(line)


func _open_externally() -> void:
	var diagnostic: Dictionary = list.get_selected().get_metadata(0)
	var settings := EditorInterface.get_editor_settings()
	var program: String = settings.get_setting("text_editor/external/exec_path")
	if program.is_empty() or not source.visible:
		return
	var placeholders := {
		"project": ProjectSettings.globalize_path("res://"),
		"line": int(diagnostic.line),
		"col": int(diagnostic.column),
		"file": ProjectSettings.globalize_path(diagnostic.file),
	}
	var flags: String = settings.get_setting("text_editor/external/exec_flags")
	var arguments := PackedStringArray()
	for word in RegEx.create_from_string(r'(?:"[^"]*"|\S)+').search_all(flags if "{file}" in flags else flags + " {file}"):
		arguments.append(word.get_string().replace('"', "").format(placeholders))
	OS.create_process(program, arguments)
