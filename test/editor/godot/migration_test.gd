@tool
# @editor fixtures/project
extends "res://test/support/godot/editor_suite.gd"

const SCENE_PATH = "res://main.tscn"


func get_scene_node(path):
	return EditorInterface.get_edited_scene_root().get_node(path)


func get_preview_values(node, component):
	var facade = load("res://addons/godotecs/ecs.gd").new()
	var values = facade.get_component(node.get_entity(), component)
	facade.free()
	return values


func undo_action():
	var manager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(EditorInterface.get_edited_scene_root())).undo()
	await wait_frames(3)


func save_and_reopen():
	EditorInterface.save_scene_as(SCENE_PATH, false)
	EditorInterface.reload_scene_from_path(SCENE_PATH)
	await wait_frames(5)


func define_wallet(arguments, functions = ""):
	write_file("res://wallet.gd", 'extends Node\nfunc _ready():\n\tEcs.define_component("Wallet", %s)\n%s' % [arguments, functions])
	EditorInterface.get_resource_filesystem().update_file("res://wallet.gd")
	var script = load("res://wallet.gd")
	script.source_code = FileAccess.get_file_as_string("res://wallet.gd")
	script.reload()
	find_nodes_with_script("plugin.gd")[0].resource_saved.emit(script)
	await wait_frames(3)


func test_a_scene_without_records_gets_them_when_saved_and_migrates_after_a_version_increase():
	await select_nodes([get_scene_node("Tank")])
	await wait_until(func(): return get_inspector_value("game.Engine", "fuel") == 64.0)
	assert_eq(get_scene_node("Tank").component_versions, {})
	await save_and_reopen()
	await select_nodes([get_scene_node("Tank")])
	var migrate = "version: 2, migrate: (old) => ({ ...old, litres: old.fuel * old.maxSpeed }), enableable"
	replace_in_file("res://src/main.ts", "enableable", migrate)
	replace_in_file("res://src/main.ts", "fuel: field", "litres: field")
	await wait_until(func(): return get_inspector_value("game.Engine", "litres") == 192.0)
	var tank = get_scene_node("Tank")
	assert_eq([get_preview_values(tank, "game.Engine").litres, tank._get_configuration_warnings().size()], [192.0, 0])


func test_an_edit_stores_the_migrated_values_and_undo_restores_the_old_version():
	var tank = get_scene_node("Tank")
	await set_inspector_value("game.Engine", "mode", "boost")
	assert_eq(tank.components["game.Engine"], {"litres": 192.0, "mode": "boost"})
	assert_eq(tank.component_versions["game.Engine"].version, 2)
	await undo_action()
	assert_eq([tank.components["game.Engine"], get_inspector_value("game.Engine", "litres")], [{"fuel": 64.0}, 192.0])
	await press_button("Enable or disable", find_component_header("game.Engine"))
	assert_eq(tank.components["game.Engine"], {"litres": 192.0, "$enabled": false})
	await undo_action()
	await save_and_reopen()
	assert_eq(get_preview_values(get_scene_node("Tank"), "game.Engine").litres, 192.0)


func test_saving_adds_no_override_to_a_scene_instance():
	var instance = load("res://old.tscn").instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	get_scene_node(".").add_child(instance)
	instance.owner = get_scene_node(".")
	await save_and_reopen()
	assert_eq(get_scene_node("Old").component_versions, {})
	assert_false("armour" in FileAccess.get_file_as_string(SCENE_PATH))


func test_a_gdscript_component_keeps_its_version_until_the_editor_can_call_its_migrate():
	await define_wallet('{"amount": 0.0}')
	var enemy = get_scene_node("Enemy")
	enemy.components = {"Wallet": {"amount": 2.0}, "Health": {}}
	await select_nodes([enemy])
	await define_wallet('{"amount": 0.0}, {"version": 2, "migrate": func(old, _version): return old}')
	assert_true("static function" in "".join(enemy._get_configuration_warnings()))
	await set_inspector_value("Health", "value", 1.0)
	assert_eq(enemy.component_versions.Wallet.version, 1)
	var function = 'static func to_cents(old, _version):\n\treturn {"amount": old.amount * 100}\n'
	await define_wallet('{"amount": 0.0}, {"version": 2, "migrate": to_cents}', function)
	assert_eq(get_inspector_value("Wallet", "amount"), 200.0)
	await set_inspector_value("Wallet", "amount", 2.0)
	assert_eq([get_inspector_value("Wallet", "amount"), enemy.component_versions.Wallet.version], [2.0, 2])


func test_saving_records_the_versions_of_a_node_whose_script_lacks_tool():
	write_file("res://plain.gd", '@warning_ignore("missing_tool")\nextends EcsEntity3D\n')
	var plain = Node3D.new()
	plain.set_script(load("res://plain.gd"))
	plain.name = "Plain"
	plain.components = {"Health": {"value": 3.0}}
	get_scene_node(".").add_child(plain)
	plain.owner = get_scene_node(".")
	await save_and_reopen()
	assert_eq(get_scene_node("Plain").component_versions, {"Health": {"version": 1, "defaults": {"max": 100.0}, "values": {"value": 3.0}}})
