import { EcsError, formatValue } from "../errors.ts";
import { type LeafKind, type LeafRules, LEAF_KINDS, VECTOR_KINDS } from "./field-kinds.ts";
import { type Fields, Field } from "./field.ts";
import { type Scalar, SCALAR_SHIFT } from "./scalars.ts";

/** One scalar of a component: `pos.x` is a lane. */
export interface Lane {
  /** The index in declaration order. */
  readonly index: number;
  readonly path: readonly string[];
  /** The single-valued field stored here: the f32 of a vector's member, or an array's element. */
  readonly leaf: Field;
  readonly rules: LeafRules;
  readonly scalar: Scalar;
  /** The byte offset in a packed row. In a chunk the lane starts at `column + offset * capacity`. */
  offset: number;
}

/** A component's root, a vector or an array: its lanes and nested branches, by name. */
export interface Branch {
  readonly path: readonly string[];
  readonly isArray: boolean;
  readonly members: ReadonlyMap<string, Shape>;
}

export type Shape = Lane | Branch;

/** One row of the largest component fills a 16 KB chunk, less its header. */
export const MAX_COMPONENT_BYTES = 16_000;

export function isBranch(shape: Shape): shape is Branch {
  return "members" in shape;
}

export function validateFields(owner: string, fields: Fields): void {
  if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
    throw new EcsError(
      "E001",
      `${owner}: "fields" must be an object such as { hp: field.f32() }, received ${formatValue(fields)}.`,
    );
  }
  for (const [name, value] of Object.entries(fields)) {
    if (name === "" || name in Object.prototype) {
      throw new EcsError(
        "E001",
        `${owner}: a field name must not be empty or a property of Object.prototype, received ${formatValue(name)}. Rename the field.`,
      );
    }
    if (!(value instanceof Field)) {
      throw new EcsError(
        "E001",
        `${owner}.${name} must be a field such as field.f32(), received ${formatValue(value)}.`,
      );
    }
  }
}

/** Flattens fields into lanes, packed widest first so that each is aligned with no padding. */
export function flattenFields(owner: string, fields: Fields): { root: Branch; lanes: Lane[]; size: number } {
  const lanes: Lane[] = [];
  let size = 0;

  const createBranch = (path: string[], isArray: boolean, members: [string, Field][]): Branch => ({
    path,
    isArray,
    members: new Map(members.map(([name, member]) => [name, createShape([...path, name], member)])),
  });

  const createShape = (path: string[], field: Field): Shape => {
    if (field.kind === "array") return createBranch(path, true, getElementFields(`${owner}.${path.join(".")}`, field));
    if (field.kind in VECTOR_KINDS) {
      const members = Object.entries(field.default as Record<string, number>);
      return createBranch(
        path,
        false,
        members.map(([name, value]) => [name, new Field("f32", value)]),
      );
    }
    const rules = LEAF_KINDS[field.kind as LeafKind];
    size += 1 << SCALAR_SHIFT[rules.scalar];
    if (size > MAX_COMPONENT_BYTES) {
      throw new EcsError(
        "E003",
        `${owner} exceeds ${MAX_COMPONENT_BYTES} bytes, the limit for a chunk row. Move large fields to a buffer or a blob asset.`,
      );
    }
    const lane = { index: lanes.length, path, leaf: field, rules, scalar: rules.scalar, offset: 0 };
    lanes.push(lane);
    return lane;
  };

  const root = createBranch([], false, Object.entries(fields));
  let offset = 0;
  for (const lane of [...lanes].sort((a, b) => SCALAR_SHIFT[b.scalar] - SCALAR_SHIFT[a.scalar])) {
    lane.offset = offset;
    offset += 1 << SCALAR_SHIFT[lane.scalar];
  }
  return { root, lanes, size };
}

function getElementFields(owner: string, array: Field): [string, Field][] {
  if (array.length === undefined) {
    throw new EcsError(
      "E001",
      `${owner} is an array with no length. Pass "length" to field.array, or use a buffer for a variable length.`,
    );
  }
  return Array.from({ length: array.length }, (_, index) => [String(index), array.element!]);
}

/** Builds a value with the structure of `shape`, with the result of `getLeafValue` for each lane. */
export function mapShape(shape: Shape, getLeafValue: (lane: Lane) => unknown): unknown {
  if (!isBranch(shape)) return getLeafValue(shape);
  const entries = [...shape.members].map(([name, member]) => [name, mapShape(member, getLeafValue)] as const);
  return shape.isArray ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

export function getValueAtPath(values: unknown, path: readonly string[]): unknown {
  return path.reduce((value, name) => (value as Record<string, unknown>)[name], values);
}

/** Returns partial values that set only `path` to `value`. */
export function nestValueAtPath(root: Shape, path: readonly string[], value: unknown): unknown {
  if (path.length === 0) return value;
  const { isArray, members } = root as Branch;
  return Object.assign(isArray ? [] : {}, { [path[0]]: nestValueAtPath(members.get(path[0])!, path.slice(1), value) });
}

export function getFirstLane(shape: Shape): Lane | undefined {
  if (!isBranch(shape)) return shape;
  const [first] = shape.members.values();
  return first && getFirstLane(first);
}

/** The size of a field or an element. Its lanes all have one scalar type, so they are contiguous in a packed row. */
export function getShapeBytes(shape: Shape): number {
  if (!isBranch(shape)) return 1 << SCALAR_SHIFT[shape.scalar];
  const [first] = shape.members.values();
  return first ? shape.members.size * getShapeBytes(first) : 0;
}
