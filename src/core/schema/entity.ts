import { formatValue } from "../errors.ts";

/** A handle: the index in the low 24 bits and the version above them, exact in a double. */
export type Entity = number;

/** The handle of no entity. It is zero, so an entity field that was never set is null. */
export const NULL_ENTITY: Entity = 0;

export const INDEX_MASK = 0xffffff;
export const VERSION_UNIT = 0x1000000;
/** The highest version for which a handle is exact in a double. */
export const MAX_VERSION = 0x1fffffff;

/** Returns the index part of a handle, or -1 for `NULL_ENTITY`. */
export function entityIndex(entity: Entity): number {
  return entity === NULL_ENTITY ? -1 : entity & INDEX_MASK;
}

/** Returns the version part of a handle. Destroying an entity increments the version of its index. */
export function entityVersion(entity: Entity): number {
  return Math.floor(entity / VERSION_UNIT);
}

/** Returns the handle with `index` and `version`, or `NULL_ENTITY` if either is out of range. */
export function makeEntity(index: number, version: number): Entity {
  const isInRange = (index & INDEX_MASK) === index && (version & MAX_VERSION) === version && version !== 0;
  return isInRange ? version * VERSION_UNIT + index : NULL_ENTITY;
}

export function isHandle(value: unknown): value is Entity {
  return value === NULL_ENTITY || (Number.isSafeInteger(value) && (value as number) >= VERSION_UNIT);
}

export function formatEntity(entity: Entity): string {
  if (entity === NULL_ENTITY) return "the null entity";
  if (isHandle(entity)) return `entity ${entityIndex(entity)}v${entityVersion(entity)}`;
  return typeof entity === "number" && entity <= -VERSION_UNIT
    ? "a placeholder"
    : `the non-handle ${formatValue(entity)}`;
}
