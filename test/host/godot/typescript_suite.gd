extends "res://test/support/godot/suite.gd"
## Runs the tests that the game bundle gave to suite() in checks.ts.


func run_typescript_tests() -> void:
	for test: String in Engine.get_meta("test_names"):
		var outcome: Array[String] = []
		Engine.get_meta("run_test").call(test, func(fault: String) -> void: outcome.append(fault))
		if await wait_until(func() -> bool: return not outcome.is_empty()):
			assert_eq(outcome[0], "")
