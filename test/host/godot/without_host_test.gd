extends "typescript_suite.gd"


func test_the_godotjs_platform_implementation() -> void:
	expect_error("Caught")
	await run_typescript_tests()
