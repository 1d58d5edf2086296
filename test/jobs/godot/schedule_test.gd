extends "../../host/godot/typescript_suite.gd"


func test_jobs_run_on_threads_inside_godot() -> void:
	await run_typescript_tests()
