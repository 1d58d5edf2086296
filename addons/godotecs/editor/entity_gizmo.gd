@tool
extends EditorNode3DGizmoPlugin
## An entity has no visual representation, so the 3D view shows a clickable icon.

const _SIZE := 0.03

var _material: StandardMaterial3D


func _get_gizmo_name() -> String:
	return "EcsEntity3D"


func _has_gizmo(node: Node3D) -> bool:
	return node is EcsEntity3D


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	# Not created in _init, because the icon is not imported yet when a project is first opened.
	if _material == null:
		_material = _create_material()
	gizmo.clear()
	gizmo.add_unscaled_billboard(_material, _SIZE)


## create_icon_material would either hide the icon inside the entity's mesh or draw it on a black square.
static func _create_material() -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_texture = load("res://addons/godotecs/icons/gizmo_entity.svg")
	material.albedo_color = Color("fc7f7f")
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.billboard_mode = BaseMaterial3D.BILLBOARD_ENABLED
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	material.fixed_size = true
	material.no_depth_test = true
	material.disable_fog = true
	return material
