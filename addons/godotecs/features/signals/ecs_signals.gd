@icon("../../icons/ecs_signals.svg")
class_name EcsSignals
extends Node
## Emits the world's deaths, hits and events as signals.
##
## Access it as [code]Ecs.signals[/code]. Each frame, after the world's update, it emits the deaths, then the hits, then
## the events that were requested with [method get_event_signal].
## [codeblock]
## Ecs.signals.entity_died.connect(func(index: int, version: int) -> void: score += 1)
## Ecs.signals.get_event_signal("Explosion").connect(func(values: Dictionary) -> void: shake(values.power))
## [/codeblock]

## Emitted when an entity's [code]Health[/code] has reached zero, or it was passed to [method enqueue_death].
signal entity_died(index: int, version: int)
## Emitted when a [code]PlayerHit[/code] event was sent, or [method enqueue_hit] was called.
signal hit_player(damage: float)

## The capacity of the death queue and of the hit queue. On overflow, the oldest entry is dropped and counted.
const MAX_PENDING_PER_QUEUE := 4096

var _ts := EcsRuntime.attach(self, "EcsSignals")


func _notification(what: int) -> void:
	_ts.notify.call(what)


## Queues [signal entity_died] for a [Vector2i] entity, alive or not. [code]Vector2i(-1, 0)[/code] is ignored.
func enqueue_death(entity: Variant) -> void:
	_ts.enqueue_death.call(entity)


## Queues [signal hit_player] with the [float] [param damage].
func enqueue_hit(damage: Variant) -> void:
	_ts.enqueue_hit.call(damage)


## Emits the queued signals immediately, and returns their number. Signals that a handler queues are deferred to the
## next call.
func emit_pending() -> int:
	return _ts.emit_pending.call()


## Returns the signal for the event named [param event], which stays valid across worlds. Its argument is a [Dictionary]
## of the event's fields.
func get_event_signal(event: Variant) -> Signal:
	return _ts.get_event_signal.call(event)


## Returns the number of queued deaths.
func get_pending_deaths() -> int:
	return _ts.get_pending_deaths.call()


## Returns the number of queued hits.
func get_pending_hits() -> int:
	return _ts.get_pending_hits.call()


## Returns the number of deaths dropped from a full queue in this world.
func get_dropped_deaths() -> int:
	return _ts.get_dropped_deaths.call()


## Returns the number of hits dropped from a full queue in this world.
func get_dropped_hits() -> int:
	return _ts.get_dropped_hits.call()


## Returns the last 4,096 entities that [signal entity_died] was emitted for, oldest first.
func get_emitted_deaths() -> Array:
	return _ts.get_emitted_deaths.call()


## Returns the last 4,096 damage values that [signal hit_player] was emitted with, oldest first.
func get_emitted_hits() -> Array:
	return _ts.get_emitted_hits.call()
