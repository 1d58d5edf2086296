@tool
extends VBoxContainer
## The debugger's ECS tab. While visible, it polls the game for reports (src/editor/debugger/session.ts) and displays
## them.

const Icons := preload("../icons.gd")
const Table := preload("table.gd")
const RemoteEntity := preload("remote_entity.gd")

## The column specs of each page, in the format of table.gd.
const _PAGES := {
	"entities": [["Entity", 130, false], ["Name", 180, false], ["Components", 0, false]],
	"systems": [["System", 0, false], ["Back End", 150, false], ["Time", 90, true], ["Share", 140, true]],
	"archetypes": [
		["Components", 0, false], ["Entities", 84, true], ["Chunks", 68, true], ["Row", 60, true],
		["Memory", 80, true], ["Chunk Use", 120, true],
	],
	"overview": [["Metric", 320, false], ["Value", 120, true], ["", 0, false]],
}
const _SEARCH_HELP := """Every term must match:
Health: has this component
-Health: lacks this component
Health.value < 50: a field comparison
boss: a substring of its Name or of a component name
12 or 12v3: this entity"""
## Seconds after which an unanswered request is sent again.
const _RETRY_SECONDS := 2.0

var pages := TabBar.new()
var tables: Dictionary[String, Table] = {}
var worlds := OptionButton.new()
var search := LineEdit.new()
var pause := Icons.create_button(&"Pause", "Pause the world", func() -> void: _send_action("pause", 0, [pause.button_pressed]))
var back := Icons.create_button(&"PagePrevious", "Step back", _send_action.bind("back", 0, []))
var step := Icons.create_button(&"PageNext", "Step one tick", _send_action.bind("step", 0, []))
var summary := Label.new()
var range_label := Label.new()
var message := Label.new()
var report := {}
var remote: RemoteEntity

var _session: EditorDebuggerSession
var _timer := Timer.new()
var _search_bar := HBoxContainer.new()
var _previous := Icons.create_button(&"Back", "Previous page", _change_page.bind(-1))
var _next := Icons.create_button(&"Forward", "Next page", _change_page.bind(1))
var _world_id := 0
var _first_index := 0
var _pending_request_count := 0


func _init(session: EditorDebuggerSession = null) -> void:
	name = "ECS"
	_session = session
	_add_toolbar()
	_add_search_bar()
	for page: String in _PAGES:
		pages.add_tab(page.capitalize())
		tables[page] = Table.new(_PAGES[page])
		add_child(tables[page])
	message.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	message.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	add_child(message)
	summary.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	add_child(summary)
	_timer.one_shot = true
	add_child(_timer)

	_timer.timeout.connect(_retry_request)
	pages.tab_changed.connect(_show_page.unbind(1))
	tables.entities.row_selected.connect(inspect)
	tables.systems.row_toggled.connect(func(key: String, is_enabled: bool) -> void: _send_action("switch", report.world, [key, is_enabled]))
	tables.archetypes.row_activated.connect(list_entities)
	visibility_changed.connect(request_report)
	_session.started.connect(_on_session_started)
	_session.stopped.connect(_reset_state)
	_show_page()
	_reset_state()


## Requests a report, or notifies the game that the tab is hidden.
func request_report() -> void:
	if not is_inside_tree() or not _session.is_active():
		return
	if not is_visible_in_tree():
		_timer.stop()
		_session.send_message("godotecs:close", [])
		return
	var is_inspected := remote != null and EditorInterface.get_inspector().get_edited_object() == remote
	var view := {
		"world": _world_id,
		"page": _PAGES.keys()[pages.current_tab],
		"search": search.text,
		"first": _first_index,
		"subject": remote.subject if is_inspected else "",
		"subjectWorld": remote.world if is_inspected else 0,
	}
	_pending_request_count += 1
	_session.send_message("godotecs:look", [view])
	_timer.start(_RETRY_SECONDS)


func show_report(new_report: Dictionary) -> void:
	# A response to an earlier request would briefly revert the user's latest input.
	_pending_request_count = maxi(0, _pending_request_count - 1)
	if _pending_request_count > 0:
		return
	report = new_report
	if is_visible_in_tree():
		_timer.start(report.wait / 1000.0)
	_show_worlds()
	tables[report.page].show_rows(report.rows)
	summary.text = report.summary
	_show_message(report.error, &"error_color")
	pause.set_pressed_no_signal(report.isPaused)
	pause.disabled = not report.isActive
	step.disabled = not report.isActive
	back.disabled = not report.isActive or report.previousTick < 0
	back.tooltip_text = "Step back" if back.disabled else "Step back to tick %d" % report.previousTick
	var paging: Dictionary = report.get("paging", {"text": "", "first": _first_index, "size": 0, "total": 0})
	_first_index = paging.first
	range_label.text = paging.text
	_previous.disabled = _first_index == 0
	_next.disabled = _first_index + paging.size >= paging.total
	if remote and report.has("properties") and report.properties.subject == remote.subject:
		remote.show_properties(report.properties)


## Shows [param subject] in the inspector: the key of an entity's row, or "singletons".
func inspect(subject: String) -> void:
	if not _session.is_active() or report.is_empty():
		return
	remote = RemoteEntity.new(subject, report.world)
	remote.action_requested.connect(_send_action)
	EditorInterface.inspect_object(remote, "", true)
	request_report()


func list_entities(text: String) -> void:
	search.text = text
	pages.current_tab = 0
	_restart_search()


func detach_session() -> void:
	if _session.is_active():
		_session.send_message("godotecs:act", ["pause", 0, [false]])
		_session.send_message("godotecs:close", [])
	_reset_state()


func _add_toolbar() -> void:
	var bar := HBoxContainer.new()
	pages.clip_tabs = false
	pause.toggle_mode = true
	worlds.tooltip_text = "World"
	worlds.fit_to_longest_item = false
	worlds.auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	worlds.item_selected.connect(_on_world_selected)
	worlds.size_flags_horizontal = SIZE_EXPAND | SIZE_SHRINK_END
	for control: Control in [pages, VSeparator.new(), back, pause, step, worlds]:
		bar.add_child(control)
	add_child(bar)


func _add_search_bar() -> void:
	search.placeholder_text = "Search: a name, a component, Health.value < 50"
	search.tooltip_text = _SEARCH_HELP
	search.clear_button_enabled = true
	search.size_flags_horizontal = SIZE_EXPAND_FILL
	search.text_changed.connect(_restart_search.unbind(1))
	theme_changed.connect(func() -> void: search.right_icon = Icons.get_editor_icon(&"Search"))
	var singletons := Button.new()
	singletons.text = "Singletons"
	singletons.tooltip_text = "Show this world's singletons in the inspector"
	singletons.pressed.connect(inspect.bind("singletons"))
	for control: Control in [search, _previous, range_label, _next, singletons]:
		_search_bar.add_child(control)
	add_child(_search_bar)


func _show_page() -> void:
	for page in tables:
		tables[page].visible = page == _PAGES.keys()[pages.current_tab]
	_search_bar.visible = tables.entities.visible
	request_report()


func _show_worlds() -> void:
	if worlds.get_popup().visible:
		return
	worlds.clear()
	for world: Dictionary in report.worlds:
		worlds.add_item(world.label, world.id)
	worlds.select(worlds.get_item_index(report.world))
	worlds.show()
	# World id 0 makes the tab follow the active world across scene changes.
	if report.isActive:
		_world_id = 0


func _on_world_selected(index: int) -> void:
	_world_id = worlds.get_item_id(index)
	_restart_search()


func _restart_search() -> void:
	_first_index = 0
	request_report()


func _retry_request() -> void:
	_pending_request_count = 0
	request_report()


func _change_page(direction: int) -> void:
	_first_index = maxi(0, _first_index + direction * report.paging.size)
	request_report()


func _send_action(action: String, world: int, arguments: Array) -> void:
	if _session.is_active():
		_session.send_message("godotecs:act", [action, world, arguments])
		request_report()


func _show_message(text: String, color: StringName) -> void:
	message.text = text
	message.visible = not text.is_empty()
	message.add_theme_color_override(&"font_color", Icons.get_editor_color(color))


func _on_session_started() -> void:
	_world_id = 0
	_first_index = 0
	_show_message("Waiting for the game…", &"readonly_font_color")


func _reset_state() -> void:
	_timer.stop()
	if remote and EditorInterface.get_inspector().get_edited_object() == remote:
		EditorInterface.inspect_object(null)
	remote = null
	report = {}
	_pending_request_count = 0
	for table: Table in tables.values():
		table.show_rows([])
	for button: Button in [pause, back, step, _previous, _next]:
		button.disabled = true
	pause.set_pressed_no_signal(false)
	worlds.hide()
	summary.text = ""
	range_label.text = ""
	_show_message("Run the game to see its worlds.", &"readonly_font_color")
