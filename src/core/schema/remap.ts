import type { ComponentType } from "./component-type.ts";
import type { Entity } from "./entity.ts";
import { nestValueAtPath, getValueAtPath } from "./shape.ts";

/** Returns the entity that replaces `entity` in a copy. */
export type Remap = (entity: Entity) => Entity;

/** Returns the complete `values` with each entity field remapped. `values` is not modified. */
export function remapValues(type: ComponentType, values: unknown, remap: Remap): unknown {
  let remapped = values;
  for (const { path } of type.entityLanes) {
    remapped = type.complete(nestValueAtPath(type.root, path, remap(getValueAtPath(values, path) as Entity)), remapped);
  }
  return remapped;
}
