import { isHandle } from "./entity.ts";
import type { Field } from "./field.ts";
import type { Scalar } from "./scalars.ts";

export type LeafKind = Scalar | "bool" | "entity" | "enum" | "string" | "resource" | "blob";
export type VectorKind = "vec2" | "vec3" | "vec4" | "quat" | "color";
export type FieldKind = LeafKind | VectorKind | "array";

/** Holds reference values, for which a lane stores only an id. Id 0 is the empty value. */
export interface Refs {
  readonly values: readonly unknown[];
  intern(value: unknown): number;
}

/** How a leaf kind is validated, encoded into a lane and decoded. */
export interface LeafRules {
  readonly scalar: Scalar;
  /** The lane holds an id in a `Refs`, not the value. */
  readonly isRef: boolean;
  describeExpected(leaf: Field): string;
  accepts(value: unknown, leaf: Field): boolean;
  encode(value: unknown, leaf: Field, refs: Refs): number;
  decode(raw: number, leaf: Field, refs: Refs): unknown;
}

/** Maps each blob to the blob asset type that created it. */
export const blobTypes = new WeakMap<object, unknown>();

const identity = (value: unknown): number => value as number;

function createNumericRules(scalar: Scalar, expected: string, accepts: (value: unknown) => boolean): LeafRules {
  return { scalar, isRef: false, describeExpected: () => expected, accepts, encode: identity, decode: identity };
}

function createIntegerRules(scalar: Scalar, min: number, max: number): LeafRules {
  const accepts = (value: unknown): boolean =>
    Number.isInteger(value) && (value as number) >= min && (value as number) <= max;
  return createNumericRules(scalar, `an integer from ${min} to ${max}`, accepts);
}

function createReferenceRules(
  empty: unknown,
  describeExpected: LeafRules["describeExpected"],
  accepts: LeafRules["accepts"],
): LeafRules {
  return {
    scalar: "i32",
    isRef: true,
    describeExpected,
    accepts,
    encode: (value, _leaf, refs) => (value === empty ? 0 : refs.intern(value)),
    decode: (raw, _leaf, refs) => (raw === 0 ? empty : refs.values[raw]),
  };
}

const isNumber = (value: unknown): boolean => typeof value === "number";
const isString = (value: unknown): boolean => typeof value === "string";

export const LEAF_KINDS: Readonly<Record<LeafKind, LeafRules>> = {
  i8: createIntegerRules("i8", -0x80, 0x7f),
  u8: createIntegerRules("u8", 0, 0xff),
  i16: createIntegerRules("i16", -0x8000, 0x7fff),
  u16: createIntegerRules("u16", 0, 0xffff),
  i32: createIntegerRules("i32", -0x80000000, 0x7fffffff),
  u32: createIntegerRules("u32", 0, 0xffffffff),
  f32: createNumericRules("f32", "a number", isNumber),
  f64: createNumericRules("f64", "a number", isNumber),
  entity: createNumericRules("f64", "an entity handle or NULL_ENTITY", isHandle),
  bool: {
    scalar: "u8",
    isRef: false,
    describeExpected: () => "true or false",
    accepts: (value) => typeof value === "boolean",
    encode: (value) => (value ? 1 : 0),
    decode: (raw) => raw !== 0,
  },
  enum: {
    scalar: "u8",
    isRef: false,
    describeExpected: (leaf) => `one of ${leaf.names!.map((name) => JSON.stringify(name)).join(", ")}`,
    accepts: (value, leaf) => leaf.names!.includes(value as string),
    encode: (value, leaf) => leaf.names!.indexOf(value as string),
    decode: (raw, leaf) => leaf.names![raw],
  },
  string: createReferenceRules("", () => "a string", isString),
  resource: createReferenceRules("", () => "a resource path string", isString),
  blob: createReferenceRules(
    null,
    (leaf) => `null or a blob created by ${leaf.blob!.name}`,
    (value, leaf) => value === null || blobTypes.get(value as object) === leaf.blob,
  ),
};

/** The members of each vector kind, all f32, with their defaults. */
export const VECTOR_KINDS: Readonly<Record<VectorKind, Readonly<Record<string, number>>>> = {
  vec2: { x: 0, y: 0 },
  vec3: { x: 0, y: 0, z: 0 },
  vec4: { x: 0, y: 0, z: 0, w: 0 },
  quat: { x: 0, y: 0, z: 0, w: 1 },
  color: { r: 1, g: 1, b: 1, a: 1 },
};
