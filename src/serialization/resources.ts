// Loading a resource can run code, so a save may reference only project files that are not scripts.
import { EcsError, formatValue } from "../core/errors.ts";
import type { ComponentType } from "../core/schema/component-type.ts";
import type { Field } from "../core/schema/field.ts";
import { findPathError } from "../core/schema/resource-path.ts";
import { isTransient, getStoredLanes } from "../core/schema/stored-fields.ts";
import type { Contents, LaneCells } from "./image.ts";
import type { Values } from "./migrate-values.ts";

function validatePath(path: string, label: string): void {
  const reason = findPathError(path);
  if (reason === undefined) return;
  throw new EcsError(
    "E406",
    `${label} is ${formatValue(path)}, which is ${reason}. A save may reference only resources under res:// that are not code; ` +
      "store any other path in a string field, or make the field transient.",
  );
}

/** Also runs when saving, so that every save that is written can be loaded. */
export function validateResources({ tables, buffers, singletons, events }: Contents): void {
  const visited = new Set<unknown>();
  const validateValue = (field: Field, value: unknown, label: string): void => {
    if (field.element) return (value as unknown[]).forEach((item) => validateValue(field.element!, item, label));
    if ((field.kind !== "resource" && !field.blob) || !value || visited.has(value)) return;
    visited.add(value);
    if (field.blob) validateValues(field.blob, value as Values);
    else validatePath(value as string, label);
  };
  const validateValues = (type: ComponentType, values: Values): void => {
    for (const [name, field] of Object.entries(type.fields)) {
      if (!isTransient(field)) validateValue(field, values[name], `${type.name}.${name}`);
    }
  };
  const validateLanes = (type: ComponentType, lanes: LaneCells): void => {
    for (const { leaf, index, path } of getStoredLanes(type)) {
      if (leaf.kind !== "resource" && !leaf.blob) continue;
      const label = [type.name, ...path].join(".");
      for (const value of lanes[index] ?? []) validateValue(leaf, value, label);
    }
  };
  for (const { type, lanes, shared } of tables.flatMap(({ columns }) => columns)) {
    if (lanes) validateLanes(type, lanes);
    if (shared) validateValues(type, shared);
  }
  for (const { type, lanes } of buffers) validateLanes(type, lanes);
  for (const { type, values } of singletons) validateValues(type, values);
  for (const channel of events) for (const values of channel.events) validateValues(channel.type, values);
}
