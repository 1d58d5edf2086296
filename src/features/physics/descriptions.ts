// Validates body descriptions: an invalid number makes the server print errors every frame, or propagate NaN to nearby
// bodies.
import type { Vec3 } from "../../core/schema/types.ts";
import { toSnakeCase } from "../../interop/names.ts";
import { type BodyDescription, type BodyState, ROT } from "./simulation.ts";

const SHAPE_FIELDS = {
  sphere: ["radius"],
  circle: ["radius"],
  box: ["size"],
  rectangle: ["size"],
  capsule: ["radius", "height"],
  cylinder: ["radius", "height"],
  resource: [],
} as const;

type Field = keyof BodyDescription;
type Rule = readonly [isValid: (value: number) => boolean, expected: string];

const POSITIVE: Rule = [(value) => value > 0 && value < Infinity, "a finite number greater than 0"];
const NON_NEGATIVE: Rule = [(value) => value >= 0 && value < Infinity, "a finite number of at least 0"];
const FINITE: Rule = [Number.isFinite, "a finite number"];

function listNumbers(value: unknown): number[] {
  return typeof value === "object" ? Object.values(value as Vec3) : [value as number];
}

function findFieldError(description: BodyDescription, field: Field, [isValid, expected]: Rule): string | undefined {
  const value = description[field];
  if (typeof value === "number" ? isValid(value) : listNumbers(value).every(isValid)) return undefined;
  return `"${toSnakeCase(field)}" must be ${expected}, received ${listNumbers(value).join(", ")}.`;
}

/** Returns the error message for the first invalid field of `body`. */
export function findDescriptionError(body: BodyDescription): string | undefined {
  for (const field of SHAPE_FIELDS[body.shape]) {
    const error = findFieldError(body, field, POSITIVE);
    if (error) return error;
  }
  if (body.shape === "capsule" && body.height < body.radius * 2) {
    return `a capsule's "height" must be at least twice its "radius" (${body.radius}), received ${body.height}.`;
  }
  return (
    findFieldError(body, "offset", FINITE) ??
    findFieldError(body, "mass", POSITIVE) ??
    findFieldError(body, "friction", NON_NEGATIVE) ??
    findFieldError(body, "bounce", NON_NEGATIVE) ??
    findFieldError(body, "gravityScale", FINITE) ??
    findFieldError(body, "linearDamp", NON_NEGATIVE) ??
    findFieldError(body, "angularDamp", NON_NEGATIVE)
  );
}

export function findStateError(state: BodyState): string | undefined {
  let sum = 0;
  for (let lane = 0; lane < state.length; lane++) sum += state[lane];
  if (!Number.isFinite(sum))
    return "the transform or BodyMotion contains a number that is not finite. Set finite values.";
  const hasRotation = state[ROT] !== 0 || state[ROT + 1] !== 0 || state[ROT + 2] !== 0 || state[ROT + 3] !== 0;
  return hasRotation ? undefined : "the rotation must be a unit quaternion, received (0, 0, 0, 0).";
}

export function isSameField(a: BodyDescription, b: BodyDescription, field: Field): boolean {
  if (typeof a[field] !== "object") return Object.is(a[field], b[field]);
  const [u, v] = [a[field], b[field]] as Vec3[];
  return Object.is(u.x, v.x) && Object.is(u.y, v.y) && Object.is(u.z, v.z);
}

export function isSameDescription(a: BodyDescription, b: BodyDescription): boolean {
  for (const field in a) if (!isSameField(a, b, field as Field)) return false;
  return true;
}

/** Returns a key that is equal for bodies that can share one shape. */
export function getShapeKey(body: BodyDescription, scale: number): string {
  if (body.shape === "resource") return body.resource;
  return `${body.shape} ${scale} ${SHAPE_FIELDS[body.shape].map((field) => listNumbers(body[field]))}`;
}
