import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { AudioBridge } from "./audio-bridge.ts";

export const audioGodotFeature: GodotFeature = { nodeClasses: { AudioBridge } };
