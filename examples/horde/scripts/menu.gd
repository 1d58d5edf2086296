extends Control
## The title screen, and the command-line arguments that skip it.

const Session := preload("session.gd")
const Sounds := preload("sounds.gd")
const MODES := {
	"--play": Session.Mode.ALONE,
	"--host": Session.Mode.HOST,
	"--join": Session.Mode.JOIN,
	"--server": Session.Mode.SERVER,
}
const USAGE := "Pass --play, --host, --join or --server, and any of --address ADDRESS, --port N and --ghouls N."

static var _is_first_visit := true

@onready var _address: LineEdit = %Address


func _ready() -> void:
	(%Notice as Label).text = Session.notice
	(%Play as Button).pressed.connect(_start_game.bind(Session.Mode.ALONE))
	(%Host as Button).pressed.connect(_start_game.bind(Session.Mode.HOST))
	(%Join as Button).pressed.connect(_start_game.bind(Session.Mode.JOIN))
	(%Play as Button).grab_focus()
	if _is_first_visit:
		_is_first_visit = false
		Sounds.register_banks()
		_parse_arguments(Array(OS.get_cmdline_user_args()))
	elif DisplayServer.get_name() == "headless" and Session.notice:
		_exit_with_error(Session.notice)
	_address.text = Session.address


func _parse_arguments(arguments: Array) -> void:
	while not arguments.is_empty():
		var flag: String = arguments.pop_front()
		var value: String = "" if flag in MODES or arguments.is_empty() else arguments.pop_front()
		if flag in MODES:
			_start_game.call_deferred(MODES[flag])
		elif flag == "--address" and value:
			Session.address = value
		elif flag == "--port" and value.is_valid_int():
			Session.port = value.to_int()
		elif flag == "--ghouls" and value.is_valid_int():
			Session.ghouls = clampi(value.to_int(), 0, 200_000)
		else:
			_exit_with_error('Invalid argument "%s". %s' % [" ".join([flag, value]).strip_edges(), USAGE])


func _start_game(mode: Session.Mode) -> void:
	Session.mode = mode
	Session.address = _address.text.strip_edges()
	Session.notice = ""
	get_tree().change_scene_to_file("res://scenes/arena.tscn")


func _exit_with_error(message: String) -> void:
	printerr(message)
	get_tree().quit(1)
