# @render
# @args --fixed-fps 60
extends "res://test/support/godot/suite.gd"


func test_the_swarm_fills_the_screen_with_one_upload_per_frame():
	var swarm = add_node(load("res://examples/swarm/swarm.tscn").instantiate())
	var birds = swarm.get_node("Birds")
	swarm.set_process_unhandled_input(false)
	# The software renderer is slow, so the birds are hidden during the warm-up.
	birds.hide()
	await wait_frames(90)
	birds.show()
	await wait_frames(2)
	var upload_count = birds.get_upload_count()
	await wait_frames(3)
	assert_eq(birds.get_upload_count() - upload_count, 3)
	assert_true(swarm.get_node("ReadOut").text.begins_with("100,000 entities"))
	var image = await take_screenshot("swarm")
	var bright_count = 0
	for y in range(100, image.get_height() - 50, 10):
		for x in range(0, image.get_width(), 10):
			bright_count += int(image.get_pixel(x, y).v > 0.3)
	assert_true(bright_count > 500, "bright samples: %d" % bright_count)
