import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { createLifetimeMethods } from "../gdscript-methods.ts";

export const lifetimeGodotFeature: GodotFeature = { createMethods: createLifetimeMethods };
