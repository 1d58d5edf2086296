// Validation of GDScript arguments. The parameters are declared as Variants, because a type mismatch would abort the
// caller.
import { ArgumentError, EcsError, formatValue, validateOptions } from "../core/errors.ts";

export type Dictionary = Record<string, unknown>;

/** A Dictionary is converted to a plain object if all its keys are strings. */
export function isDictionary(value: unknown): value is Dictionary {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** Formats `value` with GDScript's type names, for an error message. */
function formatVariant(value: unknown): string {
  if (value === null || value === undefined) return "null (or a freed object)";
  if (typeof value !== "object") return Number.isNaN(value) ? "NAN" : formatValue(value);
  if (Array.isArray(value)) return `an Array of ${value.length}`;
  if (value instanceof Map) return "a Dictionary with a key that is not a String";
  if (isDictionary(value)) return "a Dictionary";
  const { name } = value.constructor;
  return `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`;
}

/** `label` is a quoted parameter name, or describes a value inside an argument. */
export function createTypeError(label: string, actual: unknown, expected: string): EcsError {
  return new ArgumentError("E230", `${label} must be ${expected}, received ${formatVariant(actual)}.`);
}

function throwTypeError(label: string, actual: unknown, expected: string): never {
  throw createTypeError(label, actual, expected);
}

export function validateDictionary(value: unknown, label: string): Dictionary {
  return isDictionary(value) ? value : throwTypeError(label, value, "a Dictionary with String keys");
}

export function validateArray(value: unknown, label: string): unknown[] {
  return Array.isArray(value) ? value : throwTypeError(label, value, "an Array");
}

export function validateString(value: unknown, label: string): string {
  return typeof value === "string" ? value : throwTypeError(label, value, "a String");
}

export function validateBool(value: unknown, label: string): boolean {
  return typeof value === "boolean" ? value : throwTypeError(label, value, "true or false");
}

export function validateFiniteNumber(value: unknown, label: string): number {
  return Number.isFinite(value) ? (value as number) : throwTypeError(label, value, "a finite number");
}

export function validateInt(value: unknown, label: string, min = -0x80000000, max = 0x7fffffff): number {
  const isValid = Number.isInteger(value) && (value as number) >= min && (value as number) <= max;
  return isValid ? (value as number) : throwTypeError(label, value, `an int from ${min} to ${max}`);
}

export function validateOptionsDictionary(value: unknown, allowedKeys: readonly string[], owner: string): Dictionary {
  const options = validateDictionary(value, `"options" of ${owner}`);
  validateOptions(options, allowedKeys, owner, "E231");
  return options;
}
