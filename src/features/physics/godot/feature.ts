import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { PhysicsBridge } from "./physics-bridge.ts";

export const physicsGodotFeature: GodotFeature = { nodeClasses: { PhysicsBridge } };
