// Flagstones on the ground, and courses on a pillar, whose width is scaled by INSTANCE_CUSTOM.x.
shader_type spatial;
render_mode unshaded;
#include "night.gdshaderinc"

uniform bool is_pillar = false;
uniform float arena_radius = 80.0;

varying vec3 place;
varying vec3 facing;

float chance(vec2 cell) {
	return fract(sin(dot(cell, vec2(41.3, 17.7))) * 4375.85);
}

void vertex() {
	if (is_pillar) {
		VERTEX.xz *= INSTANCE_CUSTOM.x;
		VERTEX.y = (VERTEX.y + 0.5) * (1.6 + 2.0 * chance(MODEL_MATRIX[3].xz));
	}
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = NORMAL;
}

void fragment() {
	vec2 at = facing.y > 0.5 ? place.xz / 1.6 : vec2(UV.x * 9.0, place.y * 1.4);
	at.x += 0.5 * floor(at.y);
	vec2 edge = abs(fract(at) - 0.5);
	float stone = (0.8 + 0.3 * chance(floor(at))) * mix(0.6, 1.0, smoothstep(0.5, 0.46, max(edge.x, edge.y)));
	vec3 color = lit((is_pillar ? vec3(0.52, 0.52, 0.56) : vec3(0.2, 0.19, 0.22)) * stone, place, normalize(facing));
	float beyond = length(place.xz) - arena_radius - 0.5;
	ALBEDO = fogged(beyond > 0.0 ? NIGHT + vec3(0.2, 0.5, 0.9) * exp(-2.0 * beyond) : color, place);
}
