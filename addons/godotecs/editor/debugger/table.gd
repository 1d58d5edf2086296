@tool
extends Tree
## Displays the rows that the game sends (TableRow in src/editor/debugger/table.ts), preserving selection and folding.

const Icons := preload("../icons.gd")

signal row_selected(key: String)
signal row_activated(key: String)
signal row_toggled(key: String, is_checked: bool)

var _items: Array[TreeItem] = []
var _rows: Array = []
var _layout: Array = []
var _right_aligned: Array[bool] = []
var _folded: Dictionary[String, bool] = {}
var _selected_key := ""
var _is_updating := false


## Each of [param specs] is a column: title, width (0 expands) and whether it is numeric. Bars go in the last column.
func _init(specs: Array = []) -> void:
	hide_root = true
	column_titles_visible = true
	select_mode = SELECT_ROW
	allow_reselect = true
	scroll_horizontal_enabled = false
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	size_flags_vertical = SIZE_EXPAND_FILL
	columns = maxi(1, specs.size())
	for column in specs.size():
		var spec: Array = specs[column]
		set_column_title(column, spec[0])
		set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_RIGHT if spec[2] else HORIZONTAL_ALIGNMENT_LEFT)
		set_column_expand(column, spec[1] == 0)
		set_column_custom_minimum_width(column, Icons.scale_pixels(spec[1]))
		set_column_clip_content(column, true)
		_right_aligned.append(spec[2])
	item_selected.connect(_on_item_selected)
	item_activated.connect(func() -> void: row_activated.emit(_get_row_key(get_selected())))
	item_edited.connect(func() -> void: row_toggled.emit(_get_row_key(get_edited()), get_edited().is_checked(0)))
	item_collapsed.connect(func(item: TreeItem) -> void: _folded[_get_row_key(item)] = item.collapsed)
	theme_changed.connect(func() -> void: _layout = [])


func show_rows(rows: Array) -> void:
	_is_updating = true
	var layout := rows.map(func(row: Dictionary) -> Array: return [row.key, row.get("depth", 0)])
	if layout != _layout:
		_layout = layout
		_rows = []
		_rebuild_items(rows)
	for index in rows.size():
		if _rows.is_empty() or rows[index] != _rows[index] or rows[index].has("checked"):
			_update_item(_items[index], rows[index])
	_rows = rows
	_is_updating = false


func _rebuild_items(rows: Array) -> void:
	clear()
	_items.clear()
	var parents: Array[TreeItem] = [create_item()]
	var icons := {}
	for row: Dictionary in rows:
		parents.resize(row.get("depth", 0) + 1)
		var item := parents[-1].create_child()
		parents.append(item)
		_items.append(item)
		if row.has("checked"):
			item.set_cell_mode(0, TreeItem.CELL_MODE_CHECK)
			item.set_editable(0, true)
		if row.has("bar"):
			item.set_cell_mode(columns - 1, TreeItem.CELL_MODE_CUSTOM)
			item.set_custom_draw_callback(columns - 1, _draw_bar)
		if row.has("icon"):
			if row.icon not in icons:
				icons[row.icon] = Icons.find_icon(row.icon)
			item.set_icon(0, icons[row.icon])
		for column in columns:
			if _right_aligned[column]:
				item.set_text_alignment(column, HORIZONTAL_ALIGNMENT_RIGHT)
		item.set_metadata(0, row)
		item.collapsed = _folded.get(row.key, false)
		if row.key == _selected_key:
			item.select(0)
	hide_folding = _layout.all(func(entry: Array) -> bool: return entry[1] == 0)


func _update_item(item: TreeItem, row: Dictionary) -> void:
	item.set_metadata(0, row)
	item.set_checked(0, row.get("checked", false))
	for column in columns:
		item.set_text(column, row.cells[column] if column < row.cells.size() else "")
		if row.get("dim"):
			item.set_custom_color(column, Icons.get_editor_color(&"disabled_font_color"))
		else:
			item.clear_custom_color(column)


func _draw_bar(item: TreeItem, cell: Rect2) -> void:
	var bar := cell.grow_individual(-Icons.scale_pixels(8), -Icons.scale_pixels(5), -Icons.scale_pixels(48), -Icons.scale_pixels(5))
	draw_rect(bar, Color(Icons.get_editor_color(&"mono_color"), 0.06))
	bar.size.x *= clampf(item.get_metadata(0).bar, 0.0, 1.0)
	draw_rect(bar, Color(Icons.get_editor_color(&"accent_color"), 0.75))


func _on_item_selected() -> void:
	if not _is_updating:
		_selected_key = _get_row_key(get_selected())
		row_selected.emit(_selected_key)


func _get_row_key(item: TreeItem) -> String:
	return item.get_metadata(0).key
