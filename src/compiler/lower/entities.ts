// Entity handles have a distinct kind, so that arithmetic and narrowing stores cannot corrupt them.
import { INDEX_MASK, MAX_VERSION, NULL_ENTITY, VERSION_UNIT } from "../../core/schema/entity.ts";
import type { Storage, Value } from "../ir/ir.ts";
import type { LoweringContext } from "./context.ts";
import * as N from "./numbers.ts";
import { type Numeric, type LoweredValue, UNDEFINED, describeValue } from "./values.ts";

/** In a vectorized loop a handle is a plain number, as it is in JavaScript. */
export function createEntityValue(cx: LoweringContext, value: Value): LoweredValue {
  return cx.options.exact ? N.createReal(cx.b, value) : { kind: "entity", value };
}

/** Whether a number may be a handle: it is unmodified by arithmetic, or is a sentinel such as -1. */
export function mayBeHandle(lowered: Numeric): boolean {
  return lowered.isVerbatim === true || (lowered.kind === "number" && N.findConstant(lowered)! <= NULL_ENTITY);
}

/** The handle as an f64. `label` names the parameter or field that requires it. */
export function toHandle(cx: LoweringContext, lowered: LoweredValue, label: string): Value {
  if (lowered.kind === "entity") return lowered.value;
  if (lowered.kind === "optional")
    return cx.b.emitSelect(lowered.present, toHandle(cx, lowered.inner, label), NULL_ENTITY);
  const isNumeric = lowered.kind === "number" || lowered.kind === "float" || lowered.kind === "double";
  if (isNumeric && mayBeHandle(lowered)) return N.toDouble(cx.b, lowered);
  return cx.throwError(
    `${label} must be an entity, received ${isNumeric ? "a computed float or integer" : describeValue(lowered)}. ` +
      "Pass an entity field, an entity argument or thisEntity().",
  );
}

/** As `N.toNumeric`, but also accepts an entity. For uses that preserve all 64 bits. */
export function toLosslessNumeric(cx: LoweringContext, lowered: LoweredValue): Numeric {
  if (lowered.kind === "entity") return N.createFloat(lowered.value);
  if (lowered.kind !== "optional") return N.toNumeric(cx, lowered);
  return N.selectNumeric(cx, lowered.present, toLosslessNumeric(cx, lowered.inner), N.createConstant(cx.b, NaN));
}

/** The value to store in a numeric field or array item. Only an f64 can hold a handle. */
export function toStoredNumber(cx: LoweringContext, storage: Storage, lowered: LoweredValue): Value {
  return N.toStorage(cx.b, storage, storage === "f64" ? toLosslessNumeric(cx, lowered) : N.toNumeric(cx, lowered));
}

export function lowerEntityIndex(cx: LoweringContext, [entity = UNDEFINED]: LoweredValue[]): LoweredValue {
  const { b } = cx;
  const handle = toHandle(cx, entity, "the argument of entityIndex");
  const index = b.emitOp("i32.and", b.emitOp("f64.toI32", handle), INDEX_MASK);
  return N.createInteger(b, b.emitSelect(b.emitOp("f64.ne", handle, NULL_ENTITY), index, -1), [-1, INDEX_MASK]);
}

export function lowerEntityVersion(cx: LoweringContext, [entity = UNDEFINED]: LoweredValue[]): LoweredValue {
  const { b } = cx;
  const version = b.emitOp("f64.mul", toHandle(cx, entity, "the argument of entityVersion"), 1 / VERSION_UNIT);
  return N.createInteger(b, b.emitOp("i32.and", b.emitOp("f64.toI32", version), MAX_VERSION), [0, MAX_VERSION]);
}
