import { Engine } from "godot";
import { activeWorld, plainCallable } from "godotecs/godot";

const runFixedStep = () => void activeWorld().step();
Engine.set_meta("run_fixed_step", plainCallable(runFixedStep));
