import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { NavBridge } from "./nav-bridge.ts";

export const navigationGodotFeature: GodotFeature = { nodeClasses: { NavBridge } };
