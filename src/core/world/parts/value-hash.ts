// Hashes values by content, so that no address or id affects a checksum.
import type { ComponentType } from "../../schema/component-type.ts";
import { blobTypes } from "../../schema/field-kinds.ts";
import { SCALAR_SHIFT } from "../../schema/scalars.ts";
import type { Lane } from "../../schema/shape.ts";
import { getStoredFields } from "../../schema/stored-fields.ts";
import { heap } from "../../storage/arena.ts";
import { Hasher } from "../../storage/hash.ts";
import type { Store } from "../../storage/store.ts";

const blobHashes = new WeakMap<object, number>();

export function hashLane(hasher: Hasher, store: Store, lane: Lane, address: number, count: number, step: number): void {
  const first = address >> SCALAR_SHIFT[lane.scalar];
  if (lane.rules.isRef) {
    for (let i = 0; i < count; i++) hashData(hasher, store.refs.values[heap.i32[first + i * step]]);
  } else if (lane.scalar === "f32") hasher.addFloats(heap.i32, first, count, step);
  else if (lane.scalar === "f64") hasher.addDoubles(heap.f64, first, count, step);
  else hasher.addIntegers(heap[lane.scalar], first, count, step);
}

export function hashValues(hasher: Hasher, type: ComponentType, values: unknown): void {
  hasher.addText(type.name);
  for (const name of Object.keys(getStoredFields(type))) hashData(hasher, (values as Record<string, unknown>)[name]);
}

export function hashData(hasher: Hasher, data: unknown): void {
  if (typeof data === "number") hasher.addNumber(data);
  else if (typeof data === "string") hasher.addText(data);
  else if (typeof data !== "object" || data === null) hasher.addWord(data === true ? -1 : data === false ? -2 : -3);
  else if (blobTypes.has(data)) hasher.addWord(getBlobHash(data));
  else {
    const isList = Array.isArray(data);
    const keys = isList ? data.keys() : Object.keys(data).sort();
    for (const key of keys) {
      if (!isList) hasher.addText(key as string);
      hashData(hasher, (data as Record<string, unknown>)[key]);
    }
    hasher.addWord(-4);
  }
}

function getBlobHash(blob: object): number {
  let hash = blobHashes.get(blob);
  if (hash === undefined) {
    const hasher = new Hasher();
    hashValues(hasher, blobTypes.get(blob) as ComponentType, blob);
    blobHashes.set(blob, (hash = hasher.digest()));
  }
  return hash;
}
