extends CanvasLayer
## Displays the score and the local hero's status, which it reads from the world.

const Arena := preload("arena.gd")

var _runs := Ecs.query(["horde.Run"])
var _thousands_pattern := RegEx.create_from_string(r"\B(?=(\d{3})+$)")
var _has_played := false

@onready var _arena: Arena = owner
@onready var _damage_overlay: Control = %Wound
@onready var _toast: Label = %Toast


func _ready() -> void:
	Ecs.signals.hit_player.connect(_on_hit_player)
	_arena.message_posted.connect(_on_message_posted)


func _process(delta: float) -> void:
	_damage_overlay.modulate.a = move_toward(_damage_overlay.modulate.a, 0.0, 1.5 * delta)
	_toast.modulate.a = move_toward(_toast.modulate.a, 0.0, 0.5 * delta)
	_update_hero_status()
	if _runs.is_empty():
		return
	var run := Ecs.get_component(_runs.single(), "horde.Run")
	(%Clock as Label).text = "%d:%02d" % [run.seconds / 60.0, fmod(run.seconds, 60.0)]
	(%Level as Label).text = "Level %d" % run.level
	(%Score as Label).text = "%s slain\n%s in the horde" % [_format_number(run.kills), _format_number(run.enemies)]


func _update_hero_status() -> void:
	var is_alive := Ecs.has_component(_arena.hero, "horde.Hero")
	var health := Ecs.get_component(_arena.hero, "Health") if is_alive else {"value": 0.0, "max": 1.0}
	(%Health as Range).ratio = health.value / health.max
	(%Charge as Range).ratio = Ecs.get_field(_arena.hero, "horde.Hero", "charge") if is_alive else 0.0
	_has_played = _has_played or is_alive
	(%Banner as Label).visible = not is_alive
	(%Banner as Label).text = "Your light is out\nPress R to rise" if _has_played else "Lighting the lantern…"


func _format_number(number: int) -> String:
	return _thousands_pattern.sub(str(number), ",", true)


func _on_hit_player(damage: float) -> void:
	_damage_overlay.modulate.a = minf(1.0, _damage_overlay.modulate.a + 0.25 * damage)


func _on_message_posted(text: String) -> void:
	_toast.text = text
	_toast.modulate.a = 1.0
