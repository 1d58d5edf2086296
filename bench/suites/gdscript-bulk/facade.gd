extends "contender.gd"

## In one run, since a small world's update is too short for the clock.
const UPDATES := 16
const MOVE := """(t, v, dt, step) => {
	t.pos.x += v.value.x * step;
	t.pos.y += v.value.y * step;
	t.pos.z += v.value.z * step;
}"""

var _query := Ecs.query(["LocalTransform"])
var _driver := Ecs.get_node("Driver")
var _work: String


func setup(params: Dictionary) -> void:
	count = params.count
	_work = params.work
	if _work == "move":
		Ecs.define_component("Drift", {"value": Vector3.ONE})
		Ecs.spawn_many(count, {"LocalTransform": {}, "Drift": {}})
		if not params.get("typescript"):
			Ecs.add_job("move", ["LocalTransform", "Drift"], MOVE, {"args": [params.step]})
	elif _work != "spawn":
		Ecs.spawn_many(count, {"LocalTransform": {"pos": create_positions(1)}})
		positions = create_positions(2)


func read() -> void:
	begin()
	positions = _query.read("LocalTransform", "pos")
	end()


func write() -> void:
	begin()
	_query.write("LocalTransform", "pos", positions)
	end()


func spawn() -> void:
	_query.destroy_all()
	begin()
	Ecs.spawn_many(count, {"LocalTransform": {"pos": Vector3.RIGHT}})
	end()


func move() -> void:
	begin()
	for _update: int in UPDATES:
		_driver.notification(NOTIFICATION_PROCESS)
	end(UPDATES)


func result() -> Dictionary:
	if _work != "read":
		positions = _query.read("LocalTransform", "pos")
	return summary()
