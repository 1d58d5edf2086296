@tool
extends RefCounted
## Creates the controls for inspector rows. User-defined names and text appear only in plain labels, and are never
## translated.

const Icons := preload("../icons.gd")


## Read-only text for a value that has no editor control.
class Text extends EditorProperty:
	var _label := Label.new()

	func _init() -> void:
		auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
		name_split_ratio = 0.25
		_label.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
		_label.mouse_filter = Control.MOUSE_FILTER_PASS
		add_child(_label)

	func _update_property() -> void:
		_label.text = str(get_edited_object().get(get_edited_property()))
		_label.tooltip_text = _label.text


func _init() -> void:
	assert(false, "This script has only static members. Do not instantiate it.")


static func create_title(text: String) -> Control:
	var label := _create_label(text)
	label.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	label.theme_type_variation = &"HeaderSmall"
	return label


static func create_heading(row: Dictionary, target: Object, is_folded: bool, fold: Callable) -> Control:
	var line := HBoxContainer.new()
	line.add_theme_constant_override(&"separation", 0)
	line.add_child(Icons.create_button(&"GuiTreeArrowRight" if is_folded else &"GuiTreeArrowDown", "Fold or unfold", fold))

	var name := Button.new()
	name.flat = true
	name.text = row.label
	name.tooltip_text = row.tooltip
	name.icon = Icons.get_editor_icon(&"NodeWarning") if row.get("warning") else Icons.find_icon(row.icon)
	name.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	name.alignment = HORIZONTAL_ALIGNMENT_LEFT
	name.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	name.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	name.focus_mode = Control.FOCUS_NONE
	name.add_theme_font_override(&"font", EditorInterface.get_editor_theme().get_font(&"bold", &"EditorFonts"))
	name.add_theme_constant_override(&"icon_max_width", Icons.scale_pixels(16))
	name.add_theme_stylebox_override(&"normal", StyleBoxEmpty.new())
	name.pressed.connect(fold)
	line.add_child(name)

	if row.has("enabled"):
		var check_box := CheckBox.new()
		check_box.tooltip_text = "Enable or disable"
		check_box.button_pressed = row.enabled
		check_box.toggled.connect(func(is_enabled: bool) -> void: target.set_component_enabled(row.component, is_enabled))
		line.add_child(check_box)
	if row.removable:
		line.add_child(Icons.create_button(&"Remove", "Remove", func() -> void: target.remove_component(row.component)))

	var style := StyleBoxFlat.new()
	style.bg_color = Color(Icons.get_editor_color(&"mono_color"), 0.07)
	style.set_corner_radius_all(Icons.scale_pixels(3))
	var bar := PanelContainer.new()
	bar.add_theme_stylebox_override(&"panel", style)
	bar.add_child(line)
	var margin := _wrap_in_margin(bar, 0)
	margin.add_theme_constant_override(&"margin_top", Icons.scale_pixels(4))
	margin.add_theme_constant_override(&"margin_bottom", Icons.scale_pixels(2))
	margin.set_meta(&"component", row.component)
	return margin


static func create_header(text: String) -> Control:
	var label := _create_label(text)
	label.add_theme_color_override(&"font_color", Icons.get_editor_color(&"accent_color"))
	return label


static func configure_field(control: EditorProperty, row: Dictionary) -> EditorProperty:
	control.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	# The inspector overwrites these after it receives the control. The property is editor-only, so it cannot be keyed.
	var apply_overrides := func() -> void:
		control.keying = false
		control.draw_warning = row.has("warning")
	control.ready.connect(apply_overrides)

	# The control's own tooltip comes from the class reference, so a transparent overlay covers its label.
	var overlay := Control.new()
	overlay.mouse_filter = Control.MOUSE_FILTER_PASS
	overlay.tooltip_text = ("%s.%s\n%s" % [row.component, row.field, row.tooltip]).strip_edges()
	# The container would lay out a direct Control child, so the overlay is wrapped in a Node2D.
	var holder := Node2D.new()
	holder.add_child(overlay)
	control.add_child(holder)
	var resize_overlay := func() -> void:
		overlay.size = Vector2(control.size.x * control.name_split_ratio, minf(control.size.y, Icons.scale_pixels(28)))
	control.resized.connect(resize_overlay)
	return control


## Creates the row for a stored value that matches no current field.
static func create_retained_row(row: Dictionary, target: Object) -> Control:
	var line := HBoxContainer.new()
	var stored: Variant = target.get_stored(row.component, row.field)
	for text: String in [row.label, stored.resource_path if stored is Resource else str(stored)]:
		var label := _create_label(text.left(200).replace("\n", " "))
		label.add_theme_color_override(&"font_color", Icons.get_editor_color(&"readonly_font_color"))
		line.add_child(label)
	var discard := func() -> void: target.discard_field(row.component, row.field)
	line.add_child(Icons.create_button(&"Remove", "Discard this value", discard))
	return _wrap_in_margin(line, 4)


static func create_warning(text: String) -> Control:
	var label := _create_label(text)
	label.text_overrun_behavior = TextServer.OVERRUN_NO_TRIMMING
	label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	label.add_theme_color_override(&"font_color", Icons.get_editor_color(&"warning_color"))
	return _wrap_in_margin(label, 4)


static func _create_label(text: String) -> Label:
	var label := Label.new()
	label.text = text
	label.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	label.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	label.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	return label


static func _wrap_in_margin(content: Control, pixels: int) -> MarginContainer:
	var margin := MarginContainer.new()
	margin.add_theme_constant_override(&"margin_left", Icons.scale_pixels(pixels))
	margin.add_child(content)
	return margin
