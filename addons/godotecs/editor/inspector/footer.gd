@tool
extends MarginContainer
## The buttons below an entity's components.

const Icons := preload("../icons.gd")
const Picker := preload("picker.gd")
const NodeTarget := preload("node_target.gd")

var _target: Object
var _button_row := HBoxContainer.new()


func _init(target: Object) -> void:
	_target = target
	add_theme_constant_override(&"margin_top", Icons.scale_pixels(6))
	add_theme_constant_override(&"margin_bottom", Icons.scale_pixels(6))
	add_child(_button_row)
	if not target is NodeTarget and not target.is_entity:
		return
	var add_button := _add_button("Add Component", &"Add", "", _open_picker)
	add_button.size_flags_horizontal = SIZE_EXPAND_FILL
	if not target is NodeTarget:
		_add_button("", &"Remove", "Destroy this entity", target.destroy)
	elif target.nodes.size() == 1:
		_add_button("Bake…", &"Bake", "Save this node and the entities below it as an EntityScene", _open_bake_dialog)


static func save_baked(path: String, scene: EntityScene) -> void:
	# Update the cached resource in place, so that existing references see the new contents.
	var cached: Resource = ResourceLoader.get_cached_ref(path)
	if cached is EntityScene:
		cached.entities = scene.entities
		cached.versions = scene.versions
		scene = cached
	var result := ResourceSaver.save(scene, path)
	if result != OK:
		push_error('E502: "%s" could not be written (%s). Choose another path.' % [path, error_string(result)])


func _add_button(text: String, icon: StringName, tooltip: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.icon = Icons.get_editor_icon(icon)
	button.tooltip_text = tooltip
	button.pressed.connect(action)
	_button_row.add_child(button)
	return button


func _open_picker() -> void:
	var target := _target
	var picker := Picker.new(target.get_component_names())
	picker.picked.connect(func(component: String) -> void: target.add_component(component))
	var area := Rect2(0, size.y, maxf(size.x, Icons.scale_pixels(340)), Icons.scale_pixels(380))
	var available_size := get_viewport_rect().size - global_position
	area.position.x = minf(0.0, available_size.x - area.size.x)
	if area.end.y > available_size.y and global_position.y > area.size.y:
		area.position.y = -area.size.y
	area.position += get_screen_position()
	picker.popup_exclusive(self, area)


func _open_bake_dialog() -> void:
	var node: Node = _target.nodes[0]
	var scene: EntityScene = node.bake()
	if scene == null:
		EditorInterface.get_editor_toaster().push_toast("Baking failed. See the Output panel for details.", EditorToaster.SEVERITY_ERROR)
		return
	var dialog := EditorFileDialog.new()
	dialog.title = "Bake to EntityScene"
	dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	dialog.add_filter("*.tres, *.res", "EntityScene")
	dialog.current_file = node.name.to_snake_case() + ".tres"
	dialog.file_selected.connect(save_baked.bind(scene))
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.get_base_control().add_child(dialog)
	dialog.popup_file_dialog()
