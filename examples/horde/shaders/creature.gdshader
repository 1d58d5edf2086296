// A ball with eyes that hops. INSTANCE_CUSTOM holds the current and the maximum health.
shader_type spatial;
render_mode unshaded;
#include "night.gdshaderinc"

uniform vec3 skin;
uniform vec3 eyes;
uniform float radius = 0.3;
uniform float hop = 0.5;
uniform float glow = 0.0;

varying vec3 on_ball;
varying vec3 place;
varying vec3 shade;

void vertex() {
	on_ball = VERTEX;
	float quirk = fract(length(MODEL_MATRIX[1].xyz) * 37.0);
	float bounce = abs(sin(TIME * (5.0 + 2.0 * quirk) + quirk * 40.0));
	VERTEX = vec3(VERTEX.x, (VERTEX.y + 1.0) * (1.05 + 0.2 * bounce) + hop * bounce, VERTEX.z) * radius;
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	vec3 albedo = skin * (0.7 + 0.6 * quirk) * (0.75 + 0.35 * on_ball.y);
	float burnt = 1.0 - clamp(INSTANCE_CUSTOM.x / max(INSTANCE_CUSTOM.y, 0.001), 0.0, 1.0);
	shade = mix(lit(albedo, place, normalize(mat3(MODEL_MATRIX) * NORMAL)), skin, glow) + vec3(0.8, 0.3, 0.08) * burnt;
}

void fragment() {
	vec3 face = normalize(vec3(abs(on_ball.x), on_ball.yz));
	float eye = smoothstep(0.27, 0.19, distance(face, vec3(0.38, 0.55, -0.74)));
	ALBEDO = fogged(mix(shade, eyes, eye), place);
}
