// Operations on single transforms. hierarchy.ts propagates transforms in bulk.
import { Parent } from "../../core/schema/core-components.ts";
import { type Entity, NULL_ENTITY } from "../../core/schema/entity.ts";
import type { Input, Quat, Vec3 } from "../../core/schema/types.ts";
import { getParent, collectSubtree } from "../../core/world/hierarchy.ts";
import type { World } from "../../core/world/world.ts";
import { LocalTransform, PrevTransform } from "./components.ts";

/** The values of `LocalTransform`, `WorldTransform` and `PrevTransform`. */
export interface Transform {
  pos: Vec3;
  rot: Quat;
  scale: number;
}

/** Returns the rotation of a 2D entity: `angle` radians about the z axis. */
export function rotation2D(angle: number): Quat {
  return { x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) };
}

/** Returns the 2D angle of a rotation, in radians from -π to π. */
export function angleOf({ x, y, z, w }: Quat): number {
  return Math.atan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z);
}

/** Returns whether a rotation flips the xy plane, which is how a 2D entity is mirrored. */
export function isMirrored2D({ x, y, z, w }: Quat): boolean {
  return x * x + y * y > z * z + w * w;
}

/** Returns the rotation followed by 180° about the local y axis, which negates the local x axis. */
export function mirrorX({ x, y, z, w }: Quat): Quat {
  return { x: 0 - z, y: w, z: x, w: 0 - y };
}

/** Rotates `v`. As in Godot, the quaternion need not be normalized. */
export function rotateVector({ x, y, z, w }: Quat, v: Vec3): Vec3 {
  const factor = 2 / (x * x + y * y + z * z + w * w);
  const tx = factor * (y * v.z - z * v.y);
  const ty = factor * (z * v.x - x * v.z);
  const tz = factor * (x * v.y - y * v.x);
  return { x: v.x + w * tx + y * tz - z * ty, y: v.y + w * ty + z * tx - x * tz, z: v.z + w * tz + x * ty - y * tx };
}

/** Converts `child`, which is relative to `parent`, to the coordinate space that `parent` is in. */
export function combineTransforms(parent: Transform, child: Transform): Transform {
  const { pos, rot: a, scale } = parent;
  const b = child.rot;
  const offset = rotateVector(a, child.pos);
  const x = a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y;
  const y = a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z;
  const z = a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x;
  const w = a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z;
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return {
    pos: { x: pos.x + scale * offset.x, y: pos.y + scale * offset.y, z: pos.z + scale * offset.z },
    rot: { x: x / length, y: y / length, z: z / length, w: w / length },
    scale: scale * child.scale,
  };
}

/** The inverse of `combineTransforms`. A parent scale of 0 is not invertible, and is treated as 1. */
function toRelativeTransform(parent: Transform, { pos, rot, scale }: Transform): Transform {
  const inverseRotation = { x: -parent.rot.x, y: -parent.rot.y, z: -parent.rot.z, w: parent.rot.w };
  const offset = { x: pos.x - parent.pos.x, y: pos.y - parent.pos.y, z: pos.z - parent.pos.z };
  return combineTransforms(
    { pos: { x: 0, y: 0, z: 0 }, rot: inverseRotation, scale: 1 / (parent.scale || 1) },
    { pos: offset, rot, scale },
  );
}

/** Returns the `LocalTransform` with which `entity` has the world transform `transform`. */
export function toLocalTransform(world: World, entity: Entity, transform: Transform): Transform {
  const parent = world.tryGet(entity, Parent)?.value ?? NULL_ENTITY;
  if (parent === NULL_ENTITY) return transform;
  return world.has(parent, LocalTransform)
    ? toRelativeTransform(worldTransformOf(world, parent), transform)
    : transform;
}

/** Computes the current world transform of `entity` from its ancestors, without reading `WorldTransform`. */
export function worldTransformOf(world: World, entity: Entity): Transform {
  let transform: Transform = world.get(entity, LocalTransform);
  world.state.completeJobsFor(Parent.type, false);
  for (
    let ancestor = getParent(world.state, entity);
    ancestor !== NULL_ENTITY;
    ancestor = getParent(world.state, ancestor)
  ) {
    const local = world.tryGet(ancestor, LocalTransform);
    if (!local) break;
    transform = combineTransforms(local, transform);
  }
  return transform;
}

/**
 * Sets the `LocalTransform` of `entity`, and skips render interpolation for it and its descendants until the next step.
 */
export function teleport(world: World, entity: Entity, to: Input<Transform>): void {
  world.set(entity, LocalTransform, to);
  for (const member of collectSubtree(world.state, entity)) {
    if (world.has(member, PrevTransform)) world.set(member, PrevTransform, { scale: 0 });
  }
}
