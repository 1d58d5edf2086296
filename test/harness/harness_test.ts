import { Engine } from "godot";

Engine.set_meta("harness_bundle", "ran");
