// With physics interpolation, Godot displays a node between its transforms at the last two physics steps.
import { type Node2D, type Script, Node, Node3D, ResourceLoader } from "godot";
import type { NodeTransform, Space } from "../../transform/godot/spaces.ts";

const PROBE_SCRIPT = "res://addons/godotecs/features/node-links/interpolation_probe_2d.gd";
const PROBE_NAME = "_EcsInterpolationProbe";

export interface Displacement {
  readonly actual: NodeTransform;
  readonly displayed: NodeTransform;
}

/** The global transforms of the nearest interpolated node that `node` moves with, which can be `node` itself. */
export function findDisplacement(space: Space, node: Node): Displacement | undefined {
  for (let current: Node | undefined = node; current; current = space.findSpatialParent(current)) {
    if (!current.is_physics_interpolated()) continue;
    const { global_transform: actual } = current as Node2D | Node3D;
    const displayed =
      current instanceof Node3D
        ? current.get_global_transform_interpolated()
        : (getProbe(current as Node2D).call("get_global_transform_interpolated") as NodeTransform);
    return { actual, displayed };
  }
  return undefined;
}

function getProbe(node: Node2D): Node {
  let probe = node.get_node_or_null(PROBE_NAME);
  if (!probe) {
    probe = (ResourceLoader.load(PROBE_SCRIPT) as Script).call("new") as Node;
    probe.set_name(PROBE_NAME);
    node.add_child(probe, false, Node.InternalMode.INTERNAL_MODE_BACK);
  }
  return probe;
}
