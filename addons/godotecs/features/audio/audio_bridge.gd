@icon("../../icons/audio_bridge.svg")
class_name AudioBridge
extends Node
## Plays the sounds of any number of entities on 32 voices. If more are queued, the loudest are played.
##
## Access it as [code]Ecs.audio[/code]. Each frame it moves the entities' [code]AudioEvent[/code] buffers into its
## queue, and flushes the queue. The voices are its children, the [AudioStreamPlayer3D] nodes Voice0 to Voice31. Their
## listener is the current [Camera3D] or [AudioListener3D]. In a 2D scene, or a [SubViewport] with its own world,
## internal players in that scene are used instead.
## [codeblock]
## Ecs.audio.register_bank(1, preload("res://shot.wav"))
## Ecs.audio.push_bank(1, Vector3(4, 0, 2), 0.8)
## [/codeblock]

## The number of voices, which is the maximum number of sounds that one flush plays.
const MAX_VOICES := 32
## The capacity of the queue.
const MAX_PENDING := 1024

var _ts := EcsRuntime.attach(self, "AudioBridge")


func _notification(what: int) -> void:
	_ts.notify.call(what)


## Registers the [AudioStream] [param stream] under the [int] [param id]. [code]null[/code] unregisters it.
func register_bank(id: Variant, stream: Variant) -> void:
	_ts.register_bank.call(id, EcsRuntime.expose_freed(stream))


## Queues a sound at the [Vector3] [param pos], with a [param volume] from 0 to 1. If the queue is full, it replaces the
## quietest sound if it is louder; otherwise it is dropped, and this returns [code]false[/code].
func push_bank(id: Variant, pos: Variant, volume: Variant = 1.0) -> bool:
	return _ts.push_bank.call(id, pos, volume)


## Plays up to 32 of the loudest queued sounds, clears the queue and returns their number. The voices ignore
## unregistered banks.
func flush() -> int:
	return _ts.flush.call()


## Returns the number of queued sounds.
func get_pending_count() -> int:
	return _ts.get_pending_count.call()


## Returns the number of sounds played by the sink if one is set, otherwise by the voices in this world.
func get_played_count() -> int:
	return _ts.get_played_count.call()


## Sends sounds to [param sink], a [Callable] that takes [code](bank_id: int, pos: Vector3, volume: float)[/code],
## instead of the voices. [code]null[/code] restores the voices.
func set_sink(sink: Variant) -> void:
	_ts.set_sink.call(EcsRuntime.expose_freed(sink))


## Routes the voices to the audio bus named [param bus].
func set_bus(bus: Variant) -> void:
	_ts.set_bus.call(bus)


## Clears the queue, and stops all voices.
func stop_all() -> void:
	_ts.stop_all.call()
