import { component, field, system, write } from "godotecs";
import { activeWorld, onEachWorld, whenReady } from "godotecs/godot";

const Gauge = component("Gauge", { step: field.i32() });
const STEP = 1111;

onEachWorld((world) => {
  world.addSystem(
    system("Set", { onUpdate: (state) => state.query(write(Gauge)).forEach((gauge) => void (gauge.step = STEP)) }),
  );
});
whenReady(() => activeWorld().create(Gauge));
