import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { EcsLinks } from "./ecs-links.ts";

export const nodeLinksGodotFeature: GodotFeature = { nodeClasses: { EcsLinks } };
