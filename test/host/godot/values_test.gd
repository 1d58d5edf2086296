extends "typescript_suite.gd"


func test_every_type_converts() -> void:
	await run_typescript_tests()
