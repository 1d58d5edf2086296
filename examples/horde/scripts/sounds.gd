extends RefCounted
## Synthesises the game's sounds. The ids are those of `Sound` in src/effects.ts.

const SAMPLE_RATE := 22050


static func register_banks() -> void:
	Ecs.audio.register_bank(0, _create_sweep(0.07, 520.0, 140.0, 0.35))
	Ecs.audio.register_bank(1, _create_sweep(0.7, 150.0, 30.0, 0.45))
	Ecs.audio.register_bank(2, _create_sweep(0.16, 190.0, 90.0, 0.2))
	Ecs.audio.register_bank(3, _create_sweep(0.45, 660.0, 1320.0, 0.0))


## Creates a fading tone from [param from_hz] to [param to_hz]. [param noise] is the fraction of white noise.
static func _create_sweep(seconds: float, from_hz: float, to_hz: float, noise: float) -> AudioStreamWAV:
	var sample_count := int(seconds * SAMPLE_RATE)
	var samples := PackedByteArray()
	samples.resize(sample_count * 2)
	var phase := 0.0
	for i: int in sample_count:
		var progress := float(i) / sample_count
		phase += TAU * lerpf(from_hz, to_hz, progress) / SAMPLE_RATE
		var amplitude := minf(1.0, i / 80.0) * (1.0 - progress) ** 2
		samples.encode_s16(i * 2, int(lerpf(sin(phase), randf_range(-1.0, 1.0), noise) * amplitude * 24_000))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = SAMPLE_RATE
	stream.data = samples
	return stream
