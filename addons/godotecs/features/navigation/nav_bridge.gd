@icon("../../icons/nav_bridge.svg")
class_name NavBridge
extends Node
## Finds paths for entities on the scene's navigation map, within a budget per physics frame.
##
## Use the instance [code]Ecs.nav[/code]. An entity with a [code]NavAgent[/code] component follows its path, which is
## recomputed when the map changes. The map is that of the active [EcsWorld]'s viewport. The events
## [code]NavPathFound[/code] and [code]NavFinished[/code] report the result; see [method EcsSignals.get_event_signal].
## [codeblock]
## var unit := Ecs.spawn({"LocalTransform": {}, "NavAgent": {"speed": 4.0}})
## Ecs.nav.request_path(unit, Vector3(10, 0, 5))
## [/codeblock]

## The pathfinding backend.
enum Source {
	## The scene's 3D map, or its 2D map if the 3D one has no regions.
	AUTO,
	## [NavigationServer3D].
	MAP_3D,
	## [NavigationServer2D], in x and y.
	MAP_2D,
	## No map: every path is a straight line.
	STRAIGHT_LINE,
}

## The default [member budget].
const PATHS_PER_FRAME := 64

## The maximum number of paths per physics frame. A failed request does not count, and stays pending.
var budget: int:
	get = get_budget, set = set_budget
## The time after which a physics frame starts no more searches. The next frame resumes with the remaining requests.
var time_limit_ms: float:
	get = get_time_limit_ms, set = set_time_limit_ms
## The bit mask of the navigation layers to search.
var navigation_layers: int:
	get = get_navigation_layers, set = set_navigation_layers
## The pathfinding backend, unless [method set_map] has set a map.
var source: Source:
	get = get_source, set = set_source

var _ts := EcsRuntime.attach(self, "NavBridge")


func _notification(what: int) -> void:
	_ts.notify.call(what)


## Requests a path from the position of [param entity] to [param target], a [Vector3] or a [Vector2]. Returns the
## request's id.
func request_path(entity: Variant, target: Variant) -> int:
	return _ts.request_path.call(entity, target)


## Discards the entity's request and its path, so that it stops.
func cancel_path(entity: Variant) -> void:
	_ts.cancel_path.call(entity)


## Returns [code]"none"[/code], [code]"pending"[/code], [code]"complete"[/code], or [code]"partial"[/code] for a path
## that does not reach its target.
func get_path_status(entity: Variant) -> String:
	return _ts.get_path_status.call(entity)


## Returns the points of the entity's path, in world space.
func get_path_points(entity: Variant) -> PackedVector3Array:
	return _ts.get_path_points.call(entity)


## Returns the number of pending requests.
func get_pending_count() -> int:
	return _ts.get_pending_count.call()


## Finds up to [param count] paths immediately, without a time limit. Returns the number found.
func process_budget(count: Variant) -> int:
	return _ts.process_budget.call(count)


## Uses the 3D or 2D map with this [RID] until the active world changes. [code]null[/code] selects the scene's map
## again.
func set_map(map: Variant) -> void:
	_ts.set_map.call(EcsRuntime.expose_freed(map))


func get_budget() -> int:
	return _ts.get_budget.call()


func set_budget(value: Variant) -> void:
	_ts.set_budget.call(value)


func get_time_limit_ms() -> float:
	return _ts.get_time_limit_ms.call()


func set_time_limit_ms(value: Variant) -> void:
	_ts.set_time_limit_ms.call(value)


func get_navigation_layers() -> int:
	return _ts.get_navigation_layers.call()


func set_navigation_layers(value: Variant) -> void:
	_ts.set_navigation_layers.call(value)


func get_source() -> Source:
	return _ts.get_source.call()


func set_source(value: Variant) -> void:
	_ts.set_source.call(value)
