@tool
# @editor fixtures/project
extends "res://test/support/godot/editor_suite.gd"


func get_scene_node(path):
	return EditorInterface.get_edited_scene_root().get_node(path)


func get_undo_history():
	var manager = EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(EditorInterface.get_edited_scene_root()))


func undo_action():
	get_undo_history().undo()
	await wait_frames(3)


## Saves without a thumbnail, which a headless editor cannot render.
func save_scene():
	EditorInterface.save_scene_as(EditorInterface.get_edited_scene_root().scene_file_path, false)


func get_catalog_names():
	return EcsRuntime.call_tool("catalog", ["", []]).map(func(entry): return entry.name)


func add_component(search):
	await press_button("Add Component")
	var picker = find_nodes_with_script("picker.gd")[0]
	picker.search.text_changed.emit(search)
	picker.search.text_submitted.emit(search)
	await wait_frames(4)


## Returns the values of [param component] in the preview world, through the GDScript facade.
func get_preview_values(path, component):
	var facade = load("res://addons/godotecs/ecs.gd").new()
	var values = facade.get_component(get_scene_node(path).get_entity(), component)
	facade.free()
	return values


func read_saved_components(path):
	return RegEx.create_from_string(r"(?s)components = \{.*").search(FileAccess.get_file_as_string(path)).get_string()


func test_components_of_both_languages_appear_with_no_registration():
	await wait_until(func(): return "game.Engine" in get_catalog_names())
	assert_true("Spin" in get_catalog_names())
	assert_false("Commented" in get_catalog_names())
	await select_nodes([get_scene_node("Enemy")])
	await add_component("spi")
	assert_eq([get_inspector_value("Spin", "rate"), get_inspector_value("Spin", "axis")], [2.0, Vector3.UP])


func test_every_node_class_and_standard_component_has_an_icon_of_its_own():
	var classes = ProjectSettings.get_global_class_list().filter(func(item): return ClassDB.is_parent_class(item.base, "Node"))
	assert_true(classes.size() > 5)
	assert_eq(classes.filter(func(item): return not ResourceLoader.exists(item.icon)).map(func(item): return item["class"]), [])
	var standard = EcsRuntime.call_tool("catalog", ["", []]).filter(func(item): return not item.icon.begins_with("|"))
	assert_true(standard.size() > 5)
	var icons = load("res://addons/godotecs/editor/icons.gd")
	assert_eq(standard.filter(func(item): return not icons.find_icon(item.icon.get_slice("|", 0))).map(func(item): return item.icon), [])


func test_each_field_uses_a_godot_control_with_its_hints():
	await select_nodes([get_scene_node("Tank")])
	var classes = ["max_speed", "mode"].map(func(field): return find_field_control("game.Engine", field).get_class())
	assert_eq(classes, ["EditorPropertyFloat", "EditorPropertyTextEnum"])
	var fuel = find_field_control("game.Engine", "fuel")
	var slider = find_descendants(fuel, func(item): return item is EditorSpinSlider)[0]
	assert_eq([fuel.label, slider.value, slider.max_value], ["Fuel", 64.0, 80.0])
	assert_eq(find_descendants(fuel, func(item): return item is Control and "Litres [b]left[/b]" in item.tooltip_text).size(), 1)
	assert_true("Tank" in get_inspector_text())
	assert_true(find_field_control("game.Engine", "heat").read_only)
	assert_eq(find_field_control("game.Engine", "secret"), null)


func test_adding_editing_reverting_and_removing_can_be_undone():
	var tank = get_scene_node("Tank")
	await add_component("heal")
	assert_eq(tank.components.keys(), ["game.Engine", "Health"])
	await set_inspector_value("Health", "value", 40.0)
	assert_eq([tank.components.Health, get_preview_values("Tank", "Health").value], [{"value": 40.0}, 40.0])
	await undo_action()
	assert_eq([tank.components.Health, get_inspector_value("Health", "value")], [{}, 100.0])
	get_undo_history().redo()
	await press_button("Remove", find_component_header("Health"))
	assert_eq(find_field_control("Health", "value"), null)
	await undo_action()
	assert_eq(get_inspector_value("Health", "value"), 40.0)

	var fuel = ComponentProperties.get_property_name("field", "game.Engine", "fuel")
	await set_inspector_value("game.Engine", "fuel", tank.property_get_revert(fuel))
	assert_eq([tank.components["game.Engine"], get_inspector_value("game.Engine", "fuel")], [{}, 50.0])
	await undo_action()
	await press_button("Enable or disable", find_component_header("game.Engine"))
	assert_eq(tank.components["game.Engine"], {"fuel": 64.0, "$enabled": false})
	await undo_action()


func test_edits_survive_saving_and_reopening():
	await add_component("turret")
	await set_inspector_value("game.Turret", "target", ^"../Enemy")
	await set_inspector_value("game.Turret", "tint", Color.CORAL)
	await set_inspector_value("game.Engine", "mode", "cruise")
	var before = get_scene_node("Tank").components
	save_scene()
	assert_false("ecs|" in FileAccess.get_file_as_string("res://main.tscn"))
	EditorInterface.reload_scene_from_path("res://main.tscn")
	await wait_frames(5)
	await select_nodes([get_scene_node("Tank")])
	assert_eq(var_to_str(get_scene_node("Tank").components), var_to_str(before))
	assert_eq(get_inspector_value("game.Engine", "mode"), "cruise")
	assert_eq(get_preview_values("Tank", "game.Turret").target, get_scene_node("Enemy").get_entity())
	await save_screenshot("editor-authoring")
	await press_button("Add Component")
	await save_screenshot("editor-picker")
	assert_eq(find_nodes_with_script("picker.gd")[0].list.get_root().get_first_child().get_text(0), "Vehicles")
	find_nodes_with_script("picker.gd")[0].hide()


func test_the_preview_world_has_the_scenes_entities_and_no_others():
	var facade = load("res://addons/godotecs/ecs.gd").new()
	assert_eq(facade.get_entity_count(), 3)
	facade.free()
	get_scene_node("Enemy").position.y = 7
	await wait_frames(3)
	assert_eq(get_preview_values("Enemy", "LocalTransform").pos.y, 7.0)
	assert_eq(get_scene_node("Bodies").get_drawn_count(), 3)


func test_several_nodes_are_edited_at_once():
	await select_nodes([get_scene_node("Enemy"), get_scene_node("Tank/Gun")])
	await add_component("odd")
	await set_inspector_value("odd/name: [i]%s", "a|b", "[url]x")
	for path in ["Enemy", "Tank/Gun"]:
		assert_eq(get_scene_node(path).components["odd/name: [i]%s"], {"a|b": "[url]x"})


func test_a_tree_is_baked_to_a_file():
	await select_nodes([get_scene_node("Enemy")])
	await press_button("Bake…")
	var dialog = find_descendants(get_tree().root, func(item): return item is EditorFileDialog and item.visible)[0]
	dialog.hide()
	dialog.file_selected.emit("res://enemy.tres")
	var scene = ResourceLoader.load("res://enemy.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	assert_eq(scene.entities[0].components.Spin, {"rate": 2.0, "axis": Vector3.UP})


func test_a_node_whose_script_lacks_tool_can_be_referenced_and_baked():
	write_file("res://plain.gd", '@warning_ignore("missing_tool")\nextends EcsEntity3D\n')
	var plain = Node3D.new()
	plain.set_script(load("res://plain.gd"))
	plain.name = "Plain"
	plain.components = {"Health": {"value": 3.0}}
	var holder = EcsEntity3D.new()
	holder.components = {"game.Turret": {"target": ^"Plain"}}
	holder.add_child(plain)
	get_scene_node(".").add_child(holder)
	await select_nodes([plain])
	assert_true("@tool" in get_inspector_text())
	assert_eq(holder._get_configuration_warnings().size(), 0)
	assert_eq(holder.bake().entities[1].components.Health.value, 3.0)
	await select_nodes([])
	holder.free()


func test_a_code_change_updates_the_inspector():
	await select_nodes([get_scene_node("Tank")])
	replace_in_file("res://src/main.ts", "    secret:", "    gears: field.u8(5),\n    secret:")
	await wait_until(func(): return get_inspector_value("game.Engine", "gears") == 5)
	replace_in_file("res://main.gd", '"Spin", {', '"Whirl", {')
	EditorInterface.get_resource_filesystem().filesystem_changed.emit()
	assert_eq(["Whirl" in get_catalog_names(), "Spin" in get_catalog_names()], [true, false])
	assert_eq(get_preview_values("Tank", "game.Engine").fuel, 64.0)


func test_unknown_components_and_fields_show_a_warning_and_are_saved_unchanged():
	var before = read_saved_components("res://old.tscn")
	var old = await open_scene("res://old.tscn")
	await select_nodes([old])
	for text in ['"game.Gone"', '"armour"', "[b]lots[/b]"]:
		assert_true(text in get_inspector_text(), text)
		assert_true(text in "".join(old._get_configuration_warnings()), text)
	await save_screenshot("editor-kept", EditorInterface.get_inspector())
	await set_inspector_value("Health", "max", 5.0)
	await undo_action()
	save_scene()
	assert_eq(read_saved_components("res://old.tscn"), before)


func test_disabling_the_plugin_cleans_up_and_enabling_works_with_an_invalid_bundle():
	var before = read_saved_components("res://old.tscn")
	var watcher = find_nodes_with_script("builder.gd")[0]._watcher.pid
	EditorInterface.set_plugin_enabled("godotecs", false)
	await wait_frames(3)
	assert_eq((find_nodes_with_script("tab.gd") + find_nodes_with_script("builder.gd") + find_nodes_with_script("footer.gd")).size(), 0)
	assert_false(DirAccess.dir_exists_absolute("/proc/%d" % watcher), "the watcher process has exited")
	var settings = ProjectSettings.get_property_list().map(func(item): return item.name)
	assert_eq(settings.filter(func(item): return item.begins_with("godotecs/") or item == "autoload/Ecs"), [])

	write_file("res://game.bundle.js", "var cut = {")
	ProjectSettings.set_setting("godotecs/editor/build_typescript", false)
	expect_error("E205")
	EditorInterface.set_plugin_enabled("godotecs", true)
	await wait_frames(3)
	assert_true(ProjectSettings.has_setting("autoload/Ecs"))
	assert_eq(find_nodes_with_script("tab.gd").size(), 1)
	var old = EditorInterface.get_edited_scene_root()
	await select_nodes([old])
	assert_true("bundle is missing or broken" in old._get_configuration_warnings()[0])
	assert_eq(get_inspector_value("game.Engine", "fuel"), 9.0, "the last valid definitions are retained")
	save_scene()
	assert_eq(read_saved_components("res://old.tscn"), before)
