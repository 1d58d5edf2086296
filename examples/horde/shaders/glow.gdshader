// A soft light on a flat quad.
shader_type spatial;
render_mode unshaded, blend_add, depth_draw_never, cull_disabled;

uniform vec3 tint;
uniform float height = 0.8;
uniform float core = 1.0;
// If enabled, the light fades as INSTANCE_CUSTOM.x decreases to 0.
uniform bool fades = false;

varying float strength;

void vertex() {
	VERTEX.y += height;
	strength = fades ? clamp(INSTANCE_CUSTOM.x * 2.5, 0.0, 1.0) : 1.0;
}

void fragment() {
	float near = max(0.0, 1.0 - 2.0 * distance(UV, vec2(0.5)));
	ALBEDO = (tint * near * near + core * pow(near, 6.0)) * strength;
}
