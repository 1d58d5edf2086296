# @render
extends "res://test/support/godot/suite.gd"


func test_a_screenshot_shows_what_was_drawn():
	var square = add_node(ColorRect.new())
	square.color = Color.RED
	square.size = Vector2(50, 50)
	var image = await take_screenshot()
	assert_near(image.get_pixel(10, 10), Color.RED, 0.01)
