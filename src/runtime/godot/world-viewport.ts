import { type Node, type SceneTree, type Viewport, Engine } from "godot";
import type { World } from "../../core/world/world.ts";

/** The `EcsWorld` node of each world, while that node is in the tree. */
export const worldNodes = new Map<World, Node>();

/**
 * The viewport whose physics spaces and navigation maps `world` uses: that of its `EcsWorld` node, or else the root.
 * Do not cache the result: the node can be reparented, and a viewport can be assigned another `World3D` or `World2D`.
 */
export function getWorldViewport(world: World): Viewport {
  return worldNodes.get(world)?.get_viewport() ?? (Engine.get_main_loop() as SceneTree).root!;
}
