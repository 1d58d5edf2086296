// Hashes the entity table and the rows. Addresses, ids, change versions, dead rows and definition order do not affect
// the hash.
import type { ComponentType } from "../../schema/component-type.ts";
import { INDEX_MASK, MAX_VERSION } from "../../schema/entity.ts";
import { blobTypes } from "../../schema/field-kinds.ts";
import {
  getBlobTypes,
  compareStrings,
  isTransient,
  getStoredFields,
  getStoredLanes,
} from "../../schema/stored-fields.ts";
import { computeValueKey } from "../../schema/struct.ts";
import type { Archetype } from "../../storage/archetype.ts";
import { heap } from "../../storage/arena.ts";
import { ENTITY_LANE_OFFSET } from "../../storage/chunk-header.ts";
import { RESERVED } from "../../storage/entity-table.ts";
import type { Hasher } from "../../storage/hash.ts";
import type { Layout } from "../../storage/layout.ts";
import { getInstanceOutline } from "../../storage/object-copy/instance-encoder.ts";
import type { Store } from "../../storage/store.ts";
import { hashData, hashLane } from "./value-hash.ts";

export function hashEntities(hasher: Hasher, store: Store): void {
  hashEntityTable(hasher, store);
  for (const [key, archetypes] of groupByStoredKey(store)) hashRows(hasher, store, key, archetypes);
}

/** A reserved handle counts as in a save: dead, and at the end of the free list. */
function hashEntityTable(hasher: Hasher, { entities }: Store): void {
  const { i32 } = heap;
  const first = entities.address >> 2;
  let slots = i32.subarray(first, first + entities.slotCount * 2);
  let { firstFree } = entities;
  let lastFree: number | undefined;
  for (let index = 0, { slotCount } = entities; index < slotCount; index++) {
    if (slots[index * 2 + 1] !== RESERVED) continue;
    if (lastFree === undefined) {
      slots = slots.slice();
      lastFree = -1;
      for (let free = firstFree; free >= 0; free = -2 - slots[free * 2 + 1]) lastFree = free;
    }
    slots[index * 2 + 1] = -1;
    if ((slots[index * 2] & MAX_VERSION) === MAX_VERSION) continue;
    slots[index * 2]++;
    if (lastFree < 0) firstFree = index;
    else slots[lastFree * 2 + 1] = -2 - index;
    lastFree = index;
  }
  hasher.addWord(firstFree);
  for (let slot = 0; slot < slots.length; slot += 2) {
    hasher.addWord(slots[slot] & MAX_VERSION);
    if (slots[slot + 1] <= 0) hasher.addWord(slots[slot + 1] - 1);
  }
}

/** Loading merges archetypes that differ only in transient shared fields, in the order of their keys. */
function groupByStoredKey(store: Store): [key: string, archetypes: Archetype[]][] {
  const groups = new Map<string, Archetype[]>();
  const archetypes = store.archetypes.list.filter(({ count }) => count > 0);
  for (const archetype of archetypes.sort((a, b) => compareStrings(a.key, b.key))) {
    const key = archetype.shared.length === 0 ? archetype.key : getStoredKey(archetype);
    if (!groups.get(key)?.push(archetype)) groups.set(key, [archetype]);
  }
  return [...groups].sort(([a], [b]) => compareStrings(a, b));
}

function getStoredKey(archetype: Archetype): string {
  const getPart = (type: ComponentType): string => {
    const shared = archetype.findSharedValue(type);
    if (!shared || !hasTransientField(type)) return shared?.key ?? type.quotedName;
    return type.quotedName + computeValueKey(omitTransientFields(type, shared.values));
  };
  return archetype.types.map(getPart).join();
}

function hasTransientField(type: ComponentType): boolean {
  return Object.values(type.fields).some(isTransient) || getBlobTypes(type).some(hasTransientField);
}

function omitTransientFields(type: ComponentType, values: object): unknown[] {
  const convertValue = (value: unknown): unknown => {
    const blobType = blobTypes.get(value as object) as ComponentType | undefined;
    return blobType
      ? omitTransientFields(blobType, value as object)
      : Array.isArray(value)
        ? value.map(convertValue)
        : value;
  };
  return Object.keys(getStoredFields(type)).map((name) => convertValue((values as Record<string, unknown>)[name]));
}

/** `archetypes` have the same types, and are hashed as one. */
function hashRows(hasher: Hasher, store: Store, key: string, archetypes: readonly Archetype[]): void {
  hasher.addText(key);
  hasher.addWord(archetypes.reduce((sum, { count }) => sum + count, 0));
  const forEachChunk = (hash: (chunk: number, rowCount: number, layout: Layout) => void): void => {
    for (const { addresses, layout } of archetypes)
      for (const chunk of addresses) hash(chunk, heap.i32[chunk >> 2], layout);
  };
  const forEachIndex = (hash: (index: number) => void): void =>
    forEachChunk((chunk, rowCount) => {
      const { f64 } = heap;
      for (let offset = (chunk + ENTITY_LANE_OFFSET) >> 3, end = offset + rowCount; offset < end; offset++)
        hash(f64[offset] & INDEX_MASK);
    });

  forEachIndex((index) => hasher.addWord(index));
  for (const { type, mask } of archetypes[0].layout.columns) {
    for (const lane of type.kind === "data" ? getStoredLanes(type) : []) {
      forEachChunk((chunk, rowCount, layout) =>
        hashLane(hasher, store, lane, chunk + layout.getLaneOffset(layout.getColumn(type), lane), rowCount, 1),
      );
    }
    if (type.kind === "object")
      forEachIndex((index) => hashData(hasher, getInstanceOutline(type, store.objects.get(type, index)!)));
    if (mask !== 0) hashMasks(hasher, archetypes, type);
  }
}

/** Hashes 16 rows at a time across chunk boundaries, so that the chunk capacity does not affect the result. */
function hashMasks(hasher: Hasher, archetypes: readonly Archetype[], type: ComponentType): void {
  let [bits, bitCount] = [0, 0];
  for (const { addresses, layout } of archetypes) {
    const { mask } = layout.getColumn(type);
    for (const chunk of addresses) {
      for (let row = 0, rowCount = heap.i32[chunk >> 2]; row < rowCount; row += 16) {
        const count = Math.min(16, rowCount - row);
        bits |= (heap.u16[(chunk + mask + (row >> 3)) >> 1] & ((1 << count) - 1)) << bitCount;
        if ((bitCount += count) < 16) continue;
        hasher.addWord(bits & 0xffff);
        bits >>>= 16;
        bitCount -= 16;
      }
    }
  }
  if (bitCount > 0) hasher.addWord(bits);
}
