import { SpatialIndex, inline, vec3, type Query, type SpatialOptions, type Vec3 } from "godotecs";

// A query belongs to one world, so each scene has its own indexes, which are collected with it.
const indexes = new WeakMap<object, SpatialIndex>();

/** Returns the spatial index of `query`, updated to the current positions. */
export function getSpatialIndex(query: Query<readonly unknown[]>, options?: SpatialOptions): SpatialIndex {
  const index = indexes.get(query) ?? new SpatialIndex(query, options);
  indexes.set(query, index);
  index.update();
  return index;
}

/** Returns the nearest point to `pos` that is at least `radius` from `centre`. */
export const pushOutOfCircle = inline((pos: Vec3, centre: Vec3, radius: number) => {
  const offset = vec3.sub(pos, centre);
  return vec3.addScaled(pos, vec3.normalize(offset), Math.max(0, radius - vec3.length(offset)));
});

export function getPointOnCircle(angle: number, radius: number): Vec3 {
  return vec3.of(radius * Math.cos(angle), 0, radius * Math.sin(angle));
}
