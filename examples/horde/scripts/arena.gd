extends Node3D
## A single-player or online game. In single-player, the replicator is a server without clients, so the code is the
## same.

signal message_posted(text: String)

const Session := preload("session.gd")
const SAVE_PATH := "user://horde.save"

## The local player's hero, or [code]Ecs.NONE[/code].
var hero := Ecs.NONE

var _ts := EcsRuntime.attach(self, "Arena")
var _heroes := Ecs.query(["horde.Hero"])

@onready var _replicator: EcsReplicator = %Replicator
@onready var _rig: Node3D = %Rig


func _ready() -> void:
	var peer := Session.create_peer()
	if peer == null:
		_return_to_menu.call_deferred("Port %d of %s can't be used." % [Session.port, Session.address])
		return
	multiplayer.multiplayer_peer = peer
	multiplayer.connection_failed.connect(_return_to_menu.bind("No server answered at %s." % Session.address))
	multiplayer.server_disconnected.connect(_return_to_menu.bind("The server disconnected."))
	handle_inputs(_replicator)

	if Session.mode == Session.Mode.JOIN:
		_replicator.joined.connect(_request_spawn)
		_replicator.refused.connect(_return_to_menu)
	else:
		Ecs.spawn({"horde.Run": {}, "horde.Director": {"ghouls": Session.ghouls}, "NetworkId": {}})
		Ecs.signals.entity_died.connect(_on_entity_died)
		_replicator.client_left.connect(_on_client_left)

	if Session.mode == Session.Mode.SERVER:
		print("Serving on port %d of %s" % [Session.port, Session.address])
		propagate_call("hide")
		Engine.max_fps = 60
		return
	Ecs.add_system("horde.Controls", _send_input, {"group": "fixed_step"})
	if Session.mode != Session.Mode.JOIN:
		Ecs.add_system("horde.FirstRise", _request_first_spawn, {"group": "fixed_step"})


func _exit_tree() -> void:
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()


func _process(delta: float) -> void:
	if Ecs.is_alive(hero):
		_rig.position = _rig.position.lerp(Ecs.get_entity_pos(hero.x, hero.y), 1.0 - exp(-10.0 * delta))
	RenderingServer.global_shader_parameter_set("lantern", _rig.position)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		_return_to_menu("")
	elif event.is_action_pressed("rise"):
		_request_spawn()
	elif Session.mode != Session.Mode.ALONE:
		return
	elif event.is_action_pressed("save"):
		message_posted.emit("Saved" if Ecs.save_world(SAVE_PATH) else "The game could not be saved")
	elif event.is_action_pressed("load"):
		var is_loaded := FileAccess.file_exists(SAVE_PATH) and Ecs.load_world(SAVE_PATH)
		message_posted.emit("Loaded" if is_loaded else "No save could be loaded")


## Implemented in src/main.ts.
func handle_inputs(replicator: EcsReplicator) -> void:
	_ts.handle_inputs.call(replicator)


func _send_input() -> void:
	var owned := _replicator.get_owned_entities()
	hero = Ecs.NONE if owned.is_empty() else owned[0]
	if hero == Ecs.NONE:
		return
	Ecs.add_component(hero, "horde.Player")
	Ecs.add_component(hero, "PrevTransform")
	var direction := Input.get_vector("left", "right", "up", "down")
	_replicator.send_input("horde.Steer", {"entity": hero, "way": direction, "blast": Input.is_action_pressed("blast")})


func _request_spawn() -> void:
	_replicator.send_input("horde.Rise")


func _request_first_spawn() -> void:
	if _heroes.is_empty():
		_request_spawn()
	else:
		Ecs.remove_system("horde.FirstRise")


## A client's area of interest follows its hero. When the hero dies, the focus stays at its last position.
func _on_entity_died(index: int, version: int) -> void:
	var entity := Vector2i(index, version)
	if Ecs.has_component(entity, "horde.Hero"):
		_replicator.set_focus(Ecs.get_field(entity, "NetworkOwner", "peer"), Ecs.get_entity_pos(index, version))


func _on_client_left(peer: int) -> void:
	for entity: Vector2i in _heroes.entities():
		if Ecs.get_field(entity, "NetworkOwner", "peer") == peer:
			Ecs.kill(entity)


func _return_to_menu(notice: String) -> void:
	Session.notice = notice
	get_tree().change_scene_to_file("res://scenes/menu.tscn")
