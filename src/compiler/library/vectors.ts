// The helpers return new vectors and do not modify their arguments. In a job they allocate nothing.
import type { Vec2, Vec3 } from "../../core/schema/types.ts";
import { inline } from "../inline.ts";

interface VectorPrimitives<V> {
  addScaled(a: V, b: V, factor: number): V;
  sub(a: V, b: V): V;
  scale(a: V, factor: number): V;
  dot(a: V, b: V): number;
}

/** Creates the helpers that are independent of the number of dimensions. */
function deriveHelpers<V>({ addScaled, sub, scale, dot }: VectorPrimitives<V>) {
  const lengthSquared = inline((a: V) => dot(a, a));
  const length = inline((a: V) => Math.sqrt(dot(a, a)));
  const clampLength = inline((a: V, maxLength: number) => {
    const magnitude = length(a);
    return scale(a, magnitude > maxLength ? maxLength / magnitude : 1);
  });
  return {
    add: inline((a: V, b: V) => addScaled(a, b, 1)),
    copy: inline((a: V) => scale(a, 1)),
    negate: inline((a: V) => scale(a, -1)),
    length,
    lengthSquared,
    clampLength,
    distance: inline((a: V, b: V) => length(sub(a, b))),
    distanceSquared: inline((a: V, b: V) => lengthSquared(sub(a, b))),
    /** The zero vector normalizes to itself. */
    normalize: inline((a: V) => {
      const magnitude = length(a);
      return scale(a, magnitude > 0 ? 1 / magnitude : 0);
    }),
    lerp: inline((from: V, to: V, weight: number) => addScaled(from, sub(to, from), weight)),
    moveToward: inline((from: V, to: V, step: number) => addScaled(from, clampLength(sub(to, from), step), 1)),
    /** Reflects `a` off a surface with the unit normal `normal`. */
    reflect: inline((a: V, normal: V) => addScaled(a, normal, -2 * dot(a, normal))),
  };
}

const vec2Primitives = {
  of: inline((x = 0, y = x): Vec2 => ({ x, y })),
  addScaled: inline((a: Vec2, b: Vec2, factor: number): Vec2 => ({ x: a.x + b.x * factor, y: a.y + b.y * factor })),
  sub: inline((a: Vec2, b: Vec2): Vec2 => ({ x: a.x - b.x, y: a.y - b.y })),
  mul: inline((a: Vec2, b: Vec2): Vec2 => ({ x: a.x * b.x, y: a.y * b.y })),
  scale: inline((a: Vec2, factor: number): Vec2 => ({ x: a.x * factor, y: a.y * factor })),
  min: inline((a: Vec2, b: Vec2): Vec2 => ({ x: Math.min(a.x, b.x), y: Math.min(a.y, b.y) })),
  max: inline((a: Vec2, b: Vec2): Vec2 => ({ x: Math.max(a.x, b.x), y: Math.max(a.y, b.y) })),
  dot: inline((a: Vec2, b: Vec2) => a.x * b.x + a.y * b.y),
  cross: inline((a: Vec2, b: Vec2) => a.x * b.y - a.y * b.x),
  angle: inline((a: Vec2) => Math.atan2(a.y, a.x)),
  rotate: inline((a: Vec2, angle: number): Vec2 => {
    const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
    return { x: a.x * cos - a.y * sin, y: a.x * sin + a.y * cos };
  }),
};

const vec3Primitives = {
  of: inline((x = 0, y = x, z = y): Vec3 => ({ x, y, z })),
  addScaled: inline((a: Vec3, b: Vec3, factor: number): Vec3 => ({
    x: a.x + b.x * factor,
    y: a.y + b.y * factor,
    z: a.z + b.z * factor,
  })),
  sub: inline((a: Vec3, b: Vec3): Vec3 => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z })),
  mul: inline((a: Vec3, b: Vec3): Vec3 => ({ x: a.x * b.x, y: a.y * b.y, z: a.z * b.z })),
  scale: inline((a: Vec3, factor: number): Vec3 => ({ x: a.x * factor, y: a.y * factor, z: a.z * factor })),
  min: inline((a: Vec3, b: Vec3): Vec3 => ({ x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), z: Math.min(a.z, b.z) })),
  max: inline((a: Vec3, b: Vec3): Vec3 => ({ x: Math.max(a.x, b.x), y: Math.max(a.y, b.y), z: Math.max(a.z, b.z) })),
  dot: inline((a: Vec3, b: Vec3) => a.x * b.x + a.y * b.y + a.z * b.z),
  cross: inline((a: Vec3, b: Vec3): Vec3 => ({
    x: a.y * b.z - a.z * b.y,
    y: a.z * b.x - a.x * b.z,
    z: a.x * b.y - a.y * b.x,
  })),
};

/** 2D vector functions, for jobs and for ordinary code. They do not modify their arguments. */
export const vec2 = Object.freeze({ ...vec2Primitives, ...deriveHelpers<Vec2>(vec2Primitives) });
/** 3D vector functions, for jobs and for ordinary code. They do not modify their arguments. */
export const vec3 = Object.freeze({ ...vec3Primitives, ...deriveHelpers<Vec3>(vec3Primitives) });
