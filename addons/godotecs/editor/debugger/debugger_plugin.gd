@tool
extends EditorDebuggerPlugin
## Adds an ECS tab to each debugger session. The game's side is src/editor/godot/game-tools.ts.

const Tab := preload("tab.gd")

var _tabs: Dictionary[int, Tab] = {}


func _has_capture(prefix: String) -> bool:
	return prefix == "godotecs"


func _setup_session(id: int) -> void:
	var session := get_session(id)
	_tabs[id] = Tab.new(session)
	session.add_session_tab(_tabs[id])


func _capture(message: String, data: Array, id: int) -> bool:
	if message == "godotecs:report":
		_tabs[id].show_report(data[0])
	elif message == "godotecs:hello":
		_tabs[id].request_report()
	return true


## Asks every running game to reload its bundle if it has changed.
func request_reload() -> void:
	for session: EditorDebuggerSession in get_sessions():
		if session.is_active():
			session.send_message("godotecs:reload", [])


## Call before the plugin is removed, so that no game stays paused without a way to resume.
func detach_sessions() -> void:
	for tab: Tab in _tabs.values():
		tab.detach_session()
