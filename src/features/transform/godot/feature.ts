import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { createTransformMethods } from "../gdscript-methods.ts";

export const transformGodotFeature: GodotFeature = { createMethods: createTransformMethods };
