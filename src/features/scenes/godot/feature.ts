import { NULL_ENTITY } from "../../../core/schema/entity.ts";
import type { GodotFeature } from "../../../runtime/godot/feature.ts";
import { variants } from "../../../runtime/godot/variants.ts";
import { EcsEntity2D, EcsEntity3D } from "./entity-nodes.ts";
import { createSceneMethods } from "./scenes.ts";
import { spawnQueue } from "./spawner.ts";

export const scenesGodotFeature: GodotFeature = {
  nodeClasses: { EcsEntity2D, EcsEntity3D },
  createMethods: createSceneMethods,
  methodOptions: { fallbacks: { spawn_scene: () => variants.toEntity(NULL_ENTITY) } },
  onDefinition: () => spawnQueue.updateIncomplete(),
};
