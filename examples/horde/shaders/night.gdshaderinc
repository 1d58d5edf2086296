// The only lights are the moon and the player's lantern. Computing them here is cheaper than Light3D nodes.
global uniform vec3 lantern;

const vec3 NIGHT = vec3(0.02, 0.025, 0.06);

vec3 lit(vec3 albedo, vec3 place, vec3 normal) {
	vec3 to_lantern = lantern + vec3(0.0, 3.5, 0.0) - place;
	float warmth = (0.15 + max(0.0, dot(normal, normalize(to_lantern)))) * 3.4 / (1.0 + dot(to_lantern, to_lantern) / 55.0);
	float moon = 0.3 + 0.7 * max(0.0, dot(normal, vec3(-0.45, 0.8, -0.4)));
	return albedo * (vec3(1.0, 0.62, 0.3) * warmth + vec3(0.3, 0.42, 0.75) * moon);
}

// Darkness hides the edge of a client's area of interest.
vec3 fogged(vec3 color, vec3 place) {
	return mix(color, NIGHT, smoothstep(20.0, 42.0, distance(place.xz, lantern.xz)));
}
