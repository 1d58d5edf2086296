extends NavigationRegion3D
## Bakes the brutes' navigation mesh at start-up, so that it matches the pillars' positions in the scene.

const HALF_EXTENT := 84.0
const OUTLINE_VERTEX_COUNT := 10


func _ready() -> void:
	var geometry := NavigationMeshSourceGeometryData3D.new()
	var ground := PlaneMesh.new()
	ground.size = Vector2.ONE * 2 * HALF_EXTENT
	geometry.add_mesh_array(ground.get_mesh_arrays(), Transform3D.IDENTITY)

	var pillars := Ecs.query(["LocalTransform", "horde.Pillar"])
	var positions: PackedVector3Array = pillars.read("LocalTransform", "pos")
	var radii: PackedFloat32Array = pillars.read("horde.Pillar", "radius")
	for i: int in positions.size():
		var outline := PackedVector3Array()
		for vertex_index: int in OUTLINE_VERTEX_COUNT:
			var angle := TAU * vertex_index / OUTLINE_VERTEX_COUNT
			outline.append(positions[i] + Vector3.RIGHT.rotated(Vector3.UP, angle) * radii[i])
		geometry.add_projected_obstruction(outline, -1.0, 4.0, false)

	var mesh := NavigationMesh.new()
	mesh.cell_size = 0.5
	mesh.agent_radius = 1.0
	NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
	navigation_mesh = mesh
