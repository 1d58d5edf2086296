shader_type canvas_item;

void fragment() {
	COLOR.a *= smoothstep(0.4, 0.8, distance(UV, vec2(0.5)));
}
