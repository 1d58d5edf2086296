// The routines of codec.ts as loops, for structs with large arrays. Unrolled code for thousands of lanes takes seconds
// to compile, and exceeds the size that V8 optimises.
import type { Refs } from "./field-kinds.ts";
import { type Views, SCALAR_SHIFT } from "./scalars.ts";
import { type Lane, type Shape, isBranch } from "./shape.ts";
import type { StagingBuffer } from "./staging-buffer.ts";
import type { Struct } from "./struct.ts";
import { rejectBranch, rejectKey, rejectValue } from "./value-code.ts";

const MAX_UNROLLED_LANES = 1024;

/** By lane index. Undefined for a lane that the input does not set. */
type LaneValues = unknown[];

export function isUnrolled(struct: Struct): boolean {
  return struct.lanes.length <= MAX_UNROLLED_LANES;
}

function getElementIndex(lane: Lane, column: number, capacity: number, row: number): number {
  return ((column + lane.offset * capacity) >> SCALAR_SHIFT[lane.scalar]) + row;
}

/** Validates `values` as the code from `ValueCode.generateValidation` does. `staging` may own placeholders. */
export function collectLaneValues(struct: Struct, values: unknown, staging?: StagingBuffer): LaneValues {
  const laneValues: LaneValues = [];
  if (values === undefined) return laneValues;
  laneValues.length = struct.lanes.length;
  const visitShape = (shape: Shape, value: unknown): void => {
    if (value === undefined) return;
    if (!isBranch(shape)) {
      if (!shape.rules.accepts(value, shape.leaf)) rejectValue(struct, shape, value, staging);
      laneValues[shape.index] = value;
      return;
    }
    if (typeof value !== "object" || value === null) rejectBranch(struct, shape, value);
    if (shape.isArray) {
      if (!((value as unknown[]).length <= shape.members.size)) rejectBranch(struct, shape, value);
      let index = 0;
      for (const element of shape.members.values()) visitShape(element, (value as unknown[])[index++]);
    } else {
      for (const key in value) if (!shape.members.has(key)) rejectKey(struct, shape, value, key);
      for (const [key, member] of shape.members) visitShape(member, value[key as keyof object]);
    }
  };
  visitShape(struct.root, values);
  return laneValues;
}

/** With `usesDefaults`, lanes that are not set take their defaults; without, they are unchanged. */
export function storeLaneValues(
  struct: Struct,
  laneValues: LaneValues,
  usesDefaults: boolean,
  views: Views,
  column: number,
  capacity: number,
  row: number,
  refs: Refs,
): void {
  for (const lane of struct.lanes) {
    const value = laneValues[lane.index];
    if (value === undefined && !usesDefaults) continue;
    const encoded = lane.rules.encode(value === undefined ? lane.leaf.default : value, lane.leaf, refs);
    views[lane.scalar][getElementIndex(lane, column, capacity, row)] = encoded;
  }
}

export function encodeRecord(struct: Struct, staging: StagingBuffer, offset: number, values: unknown): void {
  const laneValues = collectLaneValues(struct, values, staging);
  storeLaneValues(struct, laneValues, false, staging.views, offset + struct.maskBytes, 1, 0, staging);
  const mask = staging.views.i32.subarray(offset >> 2, (offset >> 2) + struct.maskWords).fill(0);
  for (let index = 0; index < laneValues.length; index++)
    if (laneValues[index] !== undefined) mask[index >> 5] |= 1 << (index & 31);
}

export function decodeRecord(struct: Struct, staging: StagingBuffer, offset: number): LaneValues {
  return struct.lanes.map((lane) => {
    if (!struct.isLaneSet(staging, offset, lane)) return undefined;
    const stored = staging.views[lane.scalar][getElementIndex(lane, offset + struct.maskBytes, 1, 0)];
    return lane.rules.decode(stored, lane.leaf, staging);
  });
}
