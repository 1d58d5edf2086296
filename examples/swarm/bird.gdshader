shader_type spatial;
render_mode unshaded, blend_add, cull_disabled, depth_draw_never, fog_disabled;

varying vec3 glow;

void vertex() {
	// Far birds fade, which gives the knot its depth.
	float depth = -(MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).z;
	glow = COLOR.rgb * COLOR.a * mix(1.0, 0.5, smoothstep(55.0, 125.0, depth));
}

void fragment() {
	ALBEDO = glow;
}
