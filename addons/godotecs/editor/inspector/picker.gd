@tool
extends PopupPanel
## The popup for "Add Component". Typing filters the list, and Enter selects the best match.

const Icons := preload("../icons.gd")

signal picked(component: String)

var search := LineEdit.new()
var list := Tree.new()
var _existing_components: Array
var _choices: Array[TreeItem] = []


func _init(existing_components: Array) -> void:
	_existing_components = existing_components
	search.placeholder_text = "Search components"
	search.right_icon = Icons.get_editor_icon(&"Search")
	search.text_changed.connect(_populate_list)
	search.text_submitted.connect(_confirm_selection.unbind(1))
	search.gui_input.connect(_move_selection)
	list.hide_root = true
	list.hide_folding = true
	list.columns = 2
	list.select_mode = Tree.SELECT_ROW
	list.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	list.size_flags_vertical = Control.SIZE_EXPAND_FILL
	list.scroll_horizontal_enabled = false
	list.set_column_expand_ratio(0, 3)
	list.set_column_expand_ratio(1, 2)
	list.item_mouse_selected.connect(_confirm_selection.unbind(2))
	list.item_activated.connect(_confirm_selection)
	var column := VBoxContainer.new()
	column.add_child(search)
	column.add_child(list)
	add_child(column)
	popup_hide.connect(queue_free)
	about_to_popup.connect(search.grab_focus, CONNECT_DEFERRED)
	_populate_list("")


func _populate_list(text: String) -> void:
	list.clear()
	_choices.clear()
	var root := list.create_item()
	var groups: Dictionary[String, TreeItem] = {}
	for entry: Dictionary in EcsRuntime.call_tool(&"catalog", [text, _existing_components], []):
		if entry.category not in groups:
			groups[entry.category] = _add_label_item(root, entry.category, Icons.get_editor_color(&"accent_color"))
		var item := groups[entry.category].create_child()
		item.set_text(0, entry.name)
		item.set_icon(0, Icons.find_icon(entry.icon))
		item.set_icon_max_width(0, Icons.scale_pixels(16))
		item.set_text(1, entry.summary)
		item.set_custom_color(1, Icons.get_editor_color(&"readonly_font_color"))
	for group: TreeItem in groups.values():
		_choices.append_array(group.get_children())
	if _choices:
		_choices[0].select(0)
	else:
		_add_label_item(root, "No component matches.", Icons.get_editor_color(&"readonly_font_color"))


func _add_label_item(parent: TreeItem, text: String, color: Color) -> TreeItem:
	var item := parent.create_child()
	item.set_text(0, text)
	item.set_custom_color(0, color)
	item.set_selectable(0, false)
	item.set_selectable(1, false)
	return item


func _move_selection(event: InputEvent) -> void:
	var step := int(event.is_action_pressed(&"ui_down", true)) - int(event.is_action_pressed(&"ui_up", true))
	if step == 0 or _choices.is_empty():
		return
	var next := _choices[wrapi(_choices.find(list.get_selected()) + step, 0, _choices.size())]
	next.select(0)
	list.scroll_to_item(next)
	search.accept_event()


func _confirm_selection() -> void:
	if list.get_selected() and visible:
		picked.emit(list.get_selected().get_text(0))
		hide()
