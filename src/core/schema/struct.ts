import {
  type Assign,
  type Commit,
  type Encode,
  type Normalize,
  type Read,
  generateAssign,
  generateCommit,
  generateEncode,
  generateNormalize,
  generateRead,
} from "./codec.ts";
import { blobTypes } from "./field-kinds.ts";
import type { Fields } from "./field.ts";
import { toNumberLiteral } from "./generate.ts";
import { isUnrolled } from "./lane-loops.ts";
import { SCALAR_SHIFT, alignUp } from "./scalars.ts";
import { type Branch, type Lane, flattenFields } from "./shape.ts";
import { type StagingBuffer, scratch } from "./staging-buffer.ts";

/** Named fields laid out as lanes, with the routines that validate, write and read their values. */
export class Struct {
  readonly name: string;
  /** @internal */
  readonly root: Branch;
  /** @internal */
  readonly lanes: readonly Lane[];
  /** @internal */
  readonly entityLanes: readonly Lane[];
  /** @internal */
  readonly refLanes: readonly Lane[];
  /** The size of one value, in bytes. */
  readonly size: number;
  /** The alignment of one value, in bytes. */
  readonly alignment: number;
  /**
   * @internal A staged record is a lane mask of `maskWords` words, padded to `maskBytes`, followed by the lanes. Its
   * total size is `recordBytes`.
   */
  readonly maskWords: number;
  /** @internal */
  readonly maskBytes: number;
  /** @internal */
  recordBytes: number;

  // Each routine is generated on first use, so that thousands of types cost nothing at start-up.
  /** @internal */
  encode: Encode = (...args) => (this.encode = generateEncode(this))(...args);
  /** @internal Commits a record to a new row. Lanes that are not set take their defaults. */
  init: Commit = (...args) => (this.init = generateCommit(this, true))(...args);
  /** @internal Commits only the lanes that are set. */
  merge: Commit = (...args) => (this.merge = generateCommit(this, false))(...args);
  /** @internal */
  assign: Assign = (...args) => (this.assign = generateAssign(this))(...args);
  /** @internal */
  read: Read = (...args) => (this.read = generateRead(this))(...args);
  /** @internal Undefined if the values must be staged: for too many lanes to unroll, or for a custom `encode`. */
  normalize: Normalize | undefined = undefined;

  constructor(name: string, fields: Fields) {
    const { root, lanes, size } = flattenFields(name, fields);
    this.name = name;
    this.root = root;
    this.lanes = lanes;
    this.entityLanes = lanes.filter((lane) => lane.leaf.kind === "entity");
    this.refLanes = lanes.filter((lane) => lane.rules.isRef);
    this.size = size;
    this.alignment = lanes.reduce((maxAlignment, lane) => Math.max(maxAlignment, 1 << SCALAR_SHIFT[lane.scalar]), 1);
    this.maskWords = Math.ceil(lanes.length / 32);
    this.maskBytes = alignUp(this.maskWords * 4, 8);
    this.recordBytes = this.maskBytes + alignUp(size, 8);
    if (isUnrolled(this)) this.normalize = (values) => (this.normalize = generateNormalize(this))(values);
  }

  /**
   * @internal Returns a validated copy of `values` with every field present and rounded to its scalar type. Omitted
   * fields come from `base`, or from the defaults if it is undefined.
   */
  complete(values: unknown, base?: unknown): unknown {
    if (base === undefined && this.normalize !== undefined) return this.normalize(values);
    const savedLength = scratch.length;
    try {
      return this.completeRecord(scratch, scratch.appendRecord(this, values), base);
    } finally {
      scratch.rewind(savedLength);
    }
  }

  /** @internal As `complete`, for the record that is already staged at `offset`. */
  completeRecord(staging: StagingBuffer, offset: number, base?: unknown): unknown {
    const savedLength = scratch.length;
    const rowOffset = scratch.reserve(alignUp(this.size, 8));
    if (base === undefined) {
      this.init(staging, offset, scratch.views, rowOffset, 1, 0, scratch);
    } else {
      const baseOffset = scratch.appendRecord(this, base);
      this.init(scratch, baseOffset, scratch.views, rowOffset, 1, 0, scratch);
      this.merge(staging, offset, scratch.views, rowOffset, 1, 0, scratch);
    }
    const values = this.read(scratch.views, rowOffset, 1, 0, scratch);
    scratch.rewind(savedLength);
    return values;
  }

  /** @internal */
  isLaneSet(staging: StagingBuffer, offset: number, lane: Lane): boolean {
    return (staging.views.i32[(offset >> 2) + (lane.index >> 5)] & (1 << (lane.index & 31))) !== 0;
  }
}

export function deepFreeze<T>(value: T): T {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  for (const member of Object.values(value)) deepFreeze(member);
  return Object.freeze(value);
}

const blobKeys = new WeakMap<object, string>();

/** Returns a string that is equal for two complete values of one type if and only if the values are equal. */
export function computeValueKey(value: unknown): string {
  if (typeof value === "number") return toNumberLiteral(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  let key = blobKeys.get(value);
  if (key !== undefined) return key;
  for (const name in value)
    key = `${key === undefined ? "" : `${key},`}${computeValueKey(value[name as keyof object])}`;
  key = `(${key ?? ""})`;
  if (blobTypes.has(value)) blobKeys.set(value, key);
  return key;
}

/** 32-bit FNV-1a. The result is the same on every platform. */
export function hashString(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}
