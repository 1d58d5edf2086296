import { LocalTransform, component, field, job, system, write } from "godotecs";
import { activeWorld } from "godotecs/godot";

const Drift = component("Drift", { value: field.vec3({ x: 1, y: 1, z: 1 }) });

const move = job((t, v, step) => {
  t.pos.x += v.value.x * step;
  t.pos.y += v.value.y * step;
  t.pos.z += v.value.z * step;
});

activeWorld().addSystem(
  system("move", { onUpdate: (state) => state.query(write(LocalTransform), Drift).schedule(move, 1 / 64) }),
);
