// Selects the fields of a definition that are stored. Saves and checksums exclude transient fields.
import type { ComponentType } from "./component-type.ts";
import type { Field, Fields } from "./field.ts";
import type { Lane } from "./shape.ts";

export function isTransient(field: Field): boolean {
  return field.hints.transient === true || (field.element !== undefined && isTransient(field.element));
}

export function getStoredFields({ fields }: ComponentType): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, field]) => !isTransient(field)));
}

export function getStoredLanes({ lanes, fields }: ComponentType): Lane[] {
  return lanes.filter(({ path }) => !isTransient(fields[path[0]]));
}

/** Returns the blob asset types that the type's fields reference. */
export function getBlobTypes({ fields }: ComponentType): ComponentType[] {
  const getLeafField = (field: Field): Field => (field.element ? getLeafField(field.element) : field);
  return Object.values(fields).flatMap((field) => getLeafField(field).blob ?? []);
}

/** Compares by code unit, which is the same on every runtime and in every locale. */
export function compareStrings(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Returns the entries of `byType` sorted by type name, so the order does not depend on insertion order. */
export function sortByTypeName<V>(byType: ReadonlyMap<ComponentType, V>): [ComponentType, V][] {
  return [...byType].sort(([a], [b]) => compareStrings(a.name, b.name));
}
