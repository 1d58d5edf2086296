@tool
## The base of tests that drive the real editor. Their files are marked "# @editor".
extends "suite.gd"

const ComponentProperties = preload("res://addons/godotecs/features/scenes/component_properties.gd")


func before_each():
	await wait_until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	if EditorInterface.get_edited_scene_root() == null:
		await wait_seconds(1)
		if DisplayServer.get_name() != "headless":
			get_window().size = Vector2i(1280, 800)
			get_window().position = Vector2i.ZERO
		await open_scene("res://main.tscn")
	assertion_count = 0


func wait_seconds(count):
	await get_tree().create_timer(count).timeout


func open_scene(path):
	EditorInterface.open_scene_from_path(path)
	await wait_frames(3)
	return EditorInterface.get_edited_scene_root()


func write_file(path, text):
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func replace_in_file(path, old, new):
	var text = FileAccess.get_file_as_string(path)
	assert_true(old in text, old)
	write_file(path, text.replace(old, new))


func select_nodes(nodes):
	EditorInterface.get_selection().clear()
	for node in nodes:
		EditorInterface.get_selection().add_node(node)
	await wait_frames(5)


func find_descendants(root, predicate):
	return root.find_children("*", "", true, false).filter(func(node): return predicate.call(node) and not node.is_queued_for_deletion())


## The nodes of the editor with the add-on's script of this file name.
func find_nodes_with_script(file):
	return find_descendants(get_tree().root, func(node): return node.get_script() and node.get_script().resource_path.ends_with("/" + file))


## The inspector's control for a field, or null.
func find_field_control(component, field):
	var property = ComponentProperties.get_property_name("field", component, field)
	var is_match = func(node): return node is EditorProperty and node.get_edited_property() == property
	return find_descendants(EditorInterface.get_inspector(), is_match).pop_back()


func get_inspector_value(component, field):
	var found = find_field_control(component, field)
	return found.get_edited_object().get(found.get_edited_property()) if found else null


## Emits the change signal, as the control does when the user edits it.
func set_inspector_value(component, field, value):
	var found = find_field_control(component, field)
	found.emit_changed(found.get_edited_property(), value)
	await wait_frames(3)


func find_component_header(component):
	return find_descendants(EditorInterface.get_inspector(), func(node): return node.get_meta("component", "") == component).pop_back()


## Presses the button with this text or tooltip.
func press_button(label, root = EditorInterface.get_inspector()):
	var button = find_descendants(root, func(node): return node is Button and label in [node.text, node.tooltip_text])[0]
	assert_false(button.disabled, label)
	if button.toggle_mode:
		button.button_pressed = not button.button_pressed
	button.pressed.emit()
	await wait_frames(3)


func get_inspector_text():
	var labels = find_descendants(EditorInterface.get_inspector(), func(node): return node is Label)
	return "\n".join(labels.map(func(label): return label.text))


## Saves the control's window_image of the screen, unless the editor is headless.
func save_screenshot(file_name, area = EditorInterface.get_base_control()):
	if DisplayServer.get_name() == "headless":
		return
	await wait_seconds(0.6)
	EditorInterface.get_base_control().queue_redraw()
	var image = (await take_screenshot()).get_region(area.get_global_rect())
	for window in find_descendants(get_tree().root, func(node): return node is Window and node.visible):
		var offset = window.position - Vector2i(area.get_screen_position())
		var window_image = window.get_texture().get_image()
		window_image.convert(image.get_format())
		image.blend_rect(window_image, Rect2i(Vector2i.ZERO, window.size), offset)
	DirAccess.make_dir_recursive_absolute(OS.get_environment("SCREENSHOTS"))
	image.save_png(OS.get_environment("SCREENSHOTS").path_join(file_name + ".png"))
