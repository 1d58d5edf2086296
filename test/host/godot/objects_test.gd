extends "typescript_suite.gd"


func test_classes_signals_and_callables() -> void:
	await run_typescript_tests()
