// Blobs and stored events are immutable and belong to no entity, so their retained fields are keyed by their identity.
import type { Field } from "../core/schema/field.ts";

export interface RetainedValue {
  readonly field: Field;
  readonly value: unknown;
}

/** By blob or event, then by field name. */
export const retainedValueFields = new WeakMap<object, ReadonlyMap<string, RetainedValue>>();
