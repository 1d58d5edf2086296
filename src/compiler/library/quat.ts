// Rotations follow Godot: right-handed, Y up, -Z forward. The helpers return new objects and do not modify their
// arguments.
import type { Quat, Vec3 } from "../../core/schema/types.ts";
import { inline } from "../inline.ts";
import { vec3 } from "./vectors.ts";

const of = inline((x: number, y: number, z: number, w: number): Quat => ({ x, y, z, w }));
const dot = inline((a: Quat, b: Quat) => vec3.dot(a, b) + a.w * b.w);
const computeWeightedSum = inline((a: Quat, p: number, b: Quat, q: number) =>
  of(a.x * p + b.x * q, a.y * p + b.y * q, a.z * p + b.z * q, a.w * p + b.w * q),
);

const normalize = inline((a: Quat) => {
  const magnitude = Math.sqrt(dot(a, a));
  const factor = magnitude > 0 ? 1 / magnitude : 0;
  return of(a.x * factor, a.y * factor, a.z * factor, magnitude > 0 ? a.w * factor : 1);
});

const multiply = inline((a: Quat, b: Quat) =>
  of(
    a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
    a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
    a.w * b.w - vec3.dot(a, b),
  ),
);

const fromAxisAngle = inline((axis: Vec3, angle: number): Quat => ({
  ...vec3.scale(axis, Math.sin(angle * 0.5)),
  w: Math.cos(angle * 0.5),
}));

/** Quaternion functions, for jobs and for ordinary code. Angles are in radians. */
export const quat = Object.freeze({
  of,
  dot,
  /** A zero quaternion normalizes to the identity. */
  normalize,
  /** Composes two rotations: `b` is applied first, then `a`. */
  multiply,
  /** `axis` must be normalized. */
  fromAxisAngle,
  identity: inline(() => of(0, 0, 0, 1)),
  /** The inverse of a rotation. */
  conjugate: inline((a: Quat) => of(-a.x, -a.y, -a.z, a.w)),

  /** Radians about each axis, applied in Godot's default order: Z, then X, then Y. */
  fromEuler: inline(({ x, y, z }: Vec3) => {
    const yawPitch = multiply(fromAxisAngle(vec3.of(0, 1, 0), y), fromAxisAngle(vec3.of(1, 0, 0), x));
    return multiply(yawPitch, fromAxisAngle(vec3.of(0, 0, 1), z));
  }),

  rotate: inline((rotation: Quat, v: Vec3) => {
    const doubledCross = vec3.scale(vec3.cross(rotation, v), 2);
    return vec3.add(vec3.addScaled(v, doubledCross, rotation.w), vec3.cross(rotation, doubledCross));
  }),

  /** Returns the rotation that points -Z along the direction, with Y up. A zero direction returns the identity. */
  lookRotation: inline(({ x, y, z }: Vec3) => {
    const horizontalLength = Math.sqrt(x * x + z * z);
    const length = Math.sqrt(x * x + y * y + z * z);
    // The half-angle needs no trigonometry: (sin a, 1 + cos a) and (1 - cos a, sin a) both point along it.
    const yawSin = z > 0 ? horizontalLength + z : -x;
    const yawCos = horizontalLength > 0 ? (z > 0 ? -x : horizontalLength - z) : 1;
    return normalize(
      of(yawCos * y, yawSin * (length + horizontalLength), -yawSin * y, yawCos * (length + horizontalLength)),
    );
  }),

  /** Interpolates along the shortest path. Faster than `slerp`, but the angular velocity is not constant. */
  nlerp: inline((from: Quat, to: Quat, weight: number) =>
    normalize(computeWeightedSum(from, 1 - weight, to, dot(from, to) < 0 ? -weight : weight)),
  ),

  /** Interpolates along the shortest path at constant angular velocity. */
  slerp: inline((from: Quat, to: Quat, weight: number) => {
    const cos = dot(from, to);
    const isNearlyParallel = Math.abs(cos) > 0.9995;
    const angle = Math.acos(Math.min(Math.abs(cos), 1));
    const p = isNearlyParallel ? 1 - weight : Math.sin((1 - weight) * angle);
    const q = isNearlyParallel ? weight : Math.sin(weight * angle);
    return normalize(computeWeightedSum(from, p, to, cos < 0 ? -q : q));
  }),
});
