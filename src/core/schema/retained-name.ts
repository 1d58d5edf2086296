import type { ComponentType } from "./component-type.ts";

/** The owner's name, the field's name and a hash of the field's form. */
const RETAINED_NAME = /^(.+) \[retained .+ [\da-f]{8}\]$/s;

/** If the type is a placeholder that retains a stored field, the name of the definition that lacks the field. */
export function findOwnerName({ name, fields }: ComponentType): string | undefined {
  return name.endsWith("]") && Object.keys(fields).length === 1 ? RETAINED_NAME.exec(name)?.[1] : undefined;
}
