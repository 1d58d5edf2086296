// The transform operations that differ between 3D and 2D nodes.
import { type Node, type Vector2, type Vector3, Node2D, Node3D, Transform2D, Transform3D } from "godot";
import { fromTransform2D, fromTransform3D, toTransform2D, toTransform3D } from "./transforms.ts";
import type { Transform } from "../transform.ts";

export type NodeTransform = Transform2D | Transform3D;

interface TransformMath<T> {
  multiply(outer: T, inner: T): T;
  fromGodot(transform: T): Transform;
  toGodot(transform: Transform): T;
  getAxes(transform: T): (Vector2 | Vector3)[];
}

export interface Space extends TransformMath<NodeTransform> {
  /** Returns the node that the transform of `node` is relative to, if any. */
  findSpatialParent(node: Node): Node | undefined;
  /**
   * Returns the transform of `node` relative to `ancestor`, or to the world without one. `node` need not be in the
   * tree.
   */
  getRelativeTransform(node: Node, ancestor: Node | undefined): Transform;
  /** The non-uniform scale and skew that `fromGodot` drops, as an inner factor of `transform`. Undefined for none. */
  findStretch(transform: NodeTransform): NodeTransform | undefined;
}

/** Relative to the squared scale. Smaller deviations are rounding errors. */
const STRETCH_TOLERANCE = 1e-4;

function computeDot(a: Vector2 | Vector3, b: Vector2 | Vector3): number {
  return a.x * b.x + a.y * b.y + ((a as Vector3).z ?? 0) * ((b as Vector3).z ?? 0);
}

function createSpace<N extends Node & { top_level: boolean; transform: T }, T extends NodeTransform>(
  SpatialClass: abstract new () => N,
  math: TransformMath<T>,
): Space {
  const { multiply, fromGodot, toGodot, getAxes } = math;
  function findSpatialParent(node: Node): N | undefined {
    const parent = node.get_parent();
    return parent instanceof SpatialClass && !(node as N).top_level ? parent : undefined;
  }
  function computeRelative(node: Node, ancestor: Node | undefined): T {
    let { transform } = node as N;
    for (let current = findSpatialParent(node); current && current !== ancestor; current = findSpatialParent(current))
      transform = multiply(current.transform, transform);
    return transform;
  }
  function findStretch(transform: T): T | undefined {
    const axes = getAxes(transform);
    const squaredScale = computeDot(axes[0], axes[0]);
    const isStretched = axes.some((a) =>
      axes.some((b) => Math.abs(computeDot(a, b) / squaredScale - (a === b ? 1 : 0)) > STRETCH_TOLERANCE),
    );
    const uniform = isStretched ? fromGodot(transform) : undefined;
    return uniform?.scale ? multiply(toGodot(uniform).affine_inverse() as T, transform) : undefined;
  }
  return {
    ...math,
    findSpatialParent,
    findStretch,
    getRelativeTransform(node, ancestor) {
      const relative = computeRelative(node, ancestor);
      // The ancestor's entity has a uniform scale, so the remainder is applied here.
      const stretch = ancestor && findStretch(computeRelative(ancestor, undefined));
      return fromGodot(stretch ? multiply(stretch, relative) : relative);
    },
  };
}

export const SPACE_3D = createSpace<Node3D, Transform3D>(Node3D, {
  multiply: (outer, inner) => Transform3D.MULTIPLY(outer, inner),
  fromGodot: fromTransform3D,
  toGodot: toTransform3D,
  getAxes: ({ basis }) => [basis.x, basis.y, basis.z],
});

export const SPACE_2D = createSpace<Node2D, Transform2D>(Node2D, {
  multiply: (outer, inner) => Transform2D.MULTIPLY(outer, inner),
  fromGodot: fromTransform2D,
  toGodot: toTransform2D,
  getAxes: ({ x, y }) => [x, y],
});
