import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { EcsReplicator } from "./replicator.ts";

export const replicationGodotFeature: GodotFeature = { nodeClasses: { EcsReplicator } };
