import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { EcsSignals } from "./ecs-signals.ts";

export const signalsGodotFeature: GodotFeature = { nodeClasses: { EcsSignals } };
