@tool
# @editor fixtures/project
extends "res://test/support/godot/editor_suite.gd"

const MAIN = "res://src/main.ts"

var tab


func before_each():
	await super()
	tab = find_nodes_with_script("tab.gd")[0]


func get_rows():
	return tab.report.get("rows", [])


func find_row(first_cell):
	return get_rows().filter(func(item): return item.cells[0] == first_cell).pop_back()


func show_page(page):
	tab.pages.current_tab = tab.tables.keys().find(page)
	await wait_until(func(): return tab.report.get("page") == page)


## Waits for the response to all requests sent so far.
func wait_for_report():
	tab.report = {}
	tab.request_report()
	await wait_until(func(): return not tab.report.is_empty())
	await wait_frames(3)


func search_entities(text):
	tab.list_entities(text)
	await wait_for_report()


func inspect_first_match(text):
	await search_entities(text)
	tab.tables.entities.get_root().get_first_child().select(0)
	await wait_for_report()


## Whether the debugger's Errors tab lists an error of the running game that contains [param text].
func has_game_error(text):
	var debugger = find_descendants(get_tree().root, func(item): return item.is_class("ScriptEditorDebugger"))[0]
	var trees = find_descendants(debugger, func(item): return item is Tree and item.columns == 2 and item.get_root())
	return trees.any(func(tree): return tree.get_root().get_children().any(func(item): return text in item.get_text(1)))


func get_tick():
	return int(tab.summary.text.get_slice(" ", 1).replace(",", ""))


func test_a_build_error_stops_play_and_shows_its_file_and_line():
	await wait_until(func(): return FileAccess.file_exists("res://game.bundle.js"))
	replace_in_file(MAIN, "engine.heat += 1;", "engine.heat += Date.now();")
	await wait_until(func(): return find_nodes_with_script("diagnostics_panel.gd").size() == 1)
	var line = FileAccess.get_file_as_string(MAIN).get_slice("engine.heat", 0).count("\n") + 1
	var panel = find_nodes_with_script("diagnostics_panel.gd")[0]
	assert_true(panel.list.get_selected().get_text(0).begins_with("src/main.ts:%d:" % line))
	assert_true(panel.is_visible_in_tree())
	await save_screenshot("editor-build", panel.get_parent())
	expect_error("res://src/main.ts:%d" % line)
	expect_error("build callback failed")
	EditorInterface.play_main_scene()
	assert_false(EditorInterface.is_playing_scene())


func test_play_rebuilds_a_stale_bundle_and_the_tab_shows_the_world():
	replace_in_file(MAIN, "engine.heat += Date.now();", "engine.heat += 2;")
	EditorInterface.play_main_scene()
	assert_true(EditorInterface.is_playing_scene())
	assert_eq(find_nodes_with_script("diagnostics_panel.gd").size(), 0)
	await wait_seconds(2)
	assert_eq(tab.report, {}, "a hidden tab sends no requests")
	var debugger = find_descendants(get_tree().root, func(item): return item.is_class("EditorDebuggerNode"))[0]
	if debugger.has_method("make_visible"):
		debugger.make_visible()
	else:
		find_nodes_with_script("godotecs/plugin.gd")[0].make_bottom_panel_item_visible(debugger)
	tab.show()
	tab.custom_minimum_size.y = 360
	await wait_until(func(): return "100,303 entities" in tab.summary.text)
	assert_eq(tab.range_label.text, "1–100 of 100,303")
	await press_button("Next page", tab)
	await wait_until(func(): return tab.range_label.text == "101–200 of 100,303")
	assert_eq(tab.worlds.text, "default (active)")


func test_a_value_is_read_and_edited_live():
	await inspect_first_match("tank")
	assert_eq(get_inspector_value("game.Engine", "fuel"), 64.0)
	await set_inspector_value("game.Engine", "fuel", 12.5)
	await search_entities("Engine.fuel < 13")
	assert_eq(get_rows().map(func(item): return item.cells[1]), ["Tank"])
	await search_entities("Name")
	await save_screenshot("editor-debugger")
	await search_entities("Engine.fule < 13")
	assert_true('Did you mean "fuel"' in tab.message.text)


func test_systems_are_listed_in_order_with_back_ends_and_can_be_disabled():
	await show_page("systems")
	await wait_until(func(): return find_row("game.Burn").cells[1] == "WASM SIMD" and find_row("Spinning").cells[1] == "GDScript")
	assert_true(float(find_row("ecs.Movement").cells[2]) > 0)
	var names = get_rows().map(func(item): return item.key)
	assert_true(names.find("fixedStep") < names.find("game.Burn") and names.find("game.Burn") < names.find("variable"))
	await save_screenshot("editor-systems", tab.get_parent())
	tab.tables.systems.row_toggled.emit("game.Burn", false)
	await wait_for_report()
	assert_eq(find_row("game.Burn").cells[2], "off")
	var heat = get_inspector_value("game.Engine", "heat")
	await wait_seconds(0.4)
	assert_eq(get_inspector_value("game.Engine", "heat"), heat)
	tab.tables.systems.row_toggled.emit("game.Burn", true)
	await wait_until(func(): return get_inspector_value("game.Engine", "heat") > heat)


func test_archetypes_overview_and_monitors_show_their_metrics():
	await show_page("archetypes")
	assert_eq(get_rows()[0].cells.slice(0, 2), ["LocalTransform, Velocity", "100,000"])
	await save_screenshot("editor-archetypes", tab.get_parent())
	tab.tables.archetypes.row_activated.emit(get_rows()[1].key)
	await wait_until(func(): return tab.range_label.text == "1–100 of 300")
	await show_page("overview")
	assert_eq(find_row("Laps run").cells[1], "1,234")
	await save_screenshot("editor-overview", tab.get_parent())
	var profiler = find_descendants(get_tree().root, func(item): return item.is_class("EditorPerformanceProfiler"))[0]
	var monitors = find_descendants(profiler, func(item): return item is Tree)[0]
	var counts_entities = func(group):
		var first = group.get_first_child()
		return group.get_text(0) == "Entity Component System" and first.get_text(1).replace(",", "").to_int() == 100303
	await wait_until(func(): return monitors.get_root().get_children().any(counts_entities))


func test_a_paused_world_steps_forward_and_back():
	await press_button("Pause the world", tab)
	await wait_for_report()
	var paused = [get_tick(), get_inspector_value("game.Engine", "heat")]
	await wait_seconds(0.3)
	await press_button("Step one tick", tab)
	await press_button("Step one tick", tab)
	await wait_for_report()
	assert_eq([get_tick(), get_inspector_value("game.Engine", "heat")], [paused[0] + 2, paused[1] + 4])
	for tick_offset in [1, 0]:
		await press_button("Step back to tick %d" % (paused[0] + tick_offset), tab)
		await wait_for_report()
	assert_eq([get_tick(), get_inspector_value("game.Engine", "heat")], paused)


func test_hot_reload_replaces_a_system_and_a_component_and_preserves_data_and_hierarchy():
	expect_error("E413")
	var heat = get_inspector_value("game.Engine", "heat")
	var handle = tab.remote.subject
	var source = FileAccess.get_file_as_string(MAIN).replace("engine.heat += 2;", "engine.heat += engine.gears;")
	write_file(MAIN, source.replace("    secret: field.u8(0, { hidden: true }),", "    gears: field.u8(50),"))
	await wait_until(func(): return get_inspector_value("game.Engine", "gears") == 50)
	await press_button("Step one tick", tab)
	await wait_for_report()
	assert_eq([get_inspector_value("game.Engine", "fuel"), get_inspector_value("game.Engine", "heat")], [12.5, heat + 50])
	assert_true("100,303 entities" in tab.summary.text)
	await search_entities("Parent.value = " + handle)
	assert_eq(get_rows().map(func(item): return item.cells[1]), ["Gun"])


func test_a_failed_reload_leaves_the_old_code_running():
	var heat = get_inspector_value("game.Engine", "heat")
	expect_error("E530")
	expect_error("E205")
	var source = FileAccess.get_file_as_string(MAIN).replace("engine.heat += engine.gears;", "engine.heat = 0;")
	write_file(MAIN, source.replace("gears:", "cogs:") + 'throw new Error("Oops");\n')
	await wait_until(has_game_error.bind("E530"))
	await press_button("Step one tick", tab)
	await wait_for_report()
	assert_eq([get_inspector_value("game.Engine", "gears"), get_inspector_value("game.Engine", "heat")], [50, heat + 50])


func test_a_scene_edit_is_applied_to_the_running_entity():
	await select_nodes([EditorInterface.get_edited_scene_root().get_node("Tank")])
	await set_inspector_value("game.Engine", "max_speed", 17.0)
	await search_entities("Engine.max_speed = 17 Engine.fuel = 12.5")
	await wait_until(func(): return get_rows().size() == 1)


func test_singletons_are_edited_and_entities_destroyed():
	await press_button("Singletons", tab)
	await wait_for_report()
	await set_inspector_value("QualityConfig", "lod_bias", 0.5)
	await wait_for_report()
	assert_eq(get_inspector_value("QualityConfig", "lod_bias"), 0.5)
	await inspect_first_match("enemy")
	await press_button("Destroy this entity")
	await wait_until(func(): return "is dead" in get_inspector_text())


func test_stopping_empties_the_tab():
	EditorInterface.stop_playing_scene()
	await wait_until(func(): return tab.summary.text == "")
	assert_true(tab.step.disabled)
	assert_eq(tab.tables.entities.get_root().get_child_count(), 0)


func test_a_missing_node_stops_play_and_a_missing_package_only_warns():
	var get_diagnostic_text = func(): return find_nodes_with_script("diagnostics_panel.gd")[0].list.get_selected().get_text(0)
	expect_error("E521")
	expect_error("build callback failed")
	# Play would save it with a thumbnail, which a headless editor cannot draw.
	EditorInterface.save_scene_as("res://main.tscn", false)
	ProjectSettings.set_setting("godotecs/editor/node_path", "no-such-node")
	EditorInterface.play_main_scene()
	assert_false(EditorInterface.is_playing_scene())
	assert_true("godotecs/editor/node_path" in get_diagnostic_text.call())

	DirAccess.remove_absolute("res://node_modules/godotecs/dist/tooling/cli/main.js")
	assert_true(find_nodes_with_script("builder.gd")[0].build_now())
	assert_true("npm install" in get_diagnostic_text.call())
