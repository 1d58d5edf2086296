import type { ComponentType } from "../../schema/component-type.ts";
import { type Entity, INDEX_MASK } from "../../schema/entity.ts";
import { SCALAR_SHIFT, alignUp } from "../../schema/scalars.ts";
import { sortByTypeName, getStoredLanes } from "../../schema/stored-fields.ts";
import type { DynamicBuffer } from "../../storage/buffers.ts";
import type { Hasher } from "../../storage/hash.ts";
import { IndexMap } from "../../storage/index-map.ts";
import { COPY_ALIGNMENT, SnapshotBytes } from "../../storage/snapshot-bytes.ts";
import type { Store } from "../../storage/store.ts";
import type { TypeFilter, WorldPart } from "../feature.ts";
import { deleteKeys, detachEntries } from "./collections.ts";
import { hashLane } from "./value-hash.ts";

/** The buffers of one type, in the order of the world's map. */
interface BufferList {
  readonly entities: Entity[];
  readonly lengths: number[];
  count: number;
}

interface BufferCopy {
  readonly bytes: SnapshotBytes;
  readonly lists: Map<ComponentType, BufferList>;
}

export class BufferPart implements WorldPart<BufferCopy> {
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  clearContents(): void {
    this.store.buffers.clear();
  }

  copyState(reuse: BufferCopy | undefined): BufferCopy {
    const copy = reuse ?? { bytes: new SnapshotBytes(), lists: new Map() };
    const { bytes, lists } = copy;
    const { byType } = this.store.buffers;
    if (byType.size === 0 && lists.size === 0) return copy;
    bytes.reset(countBytes(this.store), reuse !== undefined);
    for (const [type, { size }] of byType) {
      if (size > 0 && !lists.has(type)) lists.set(type, { entities: [], lengths: [], count: 0 });
    }
    for (const [type, list] of lists) copyBuffers(bytes, list, byType.get(type));
    return copy;
  }

  restoreState({ bytes, lists }: BufferCopy): void {
    const { byType } = this.store.buffers;
    if (byType.size === 0 && lists.size === 0) return;
    for (const [type, buffers] of byType) {
      if (lists.has(type)) continue;
      for (const buffer of buffers.values()) buffer.free();
      byType.delete(type);
    }
    bytes.rewind();
    for (const [type, list] of lists) restoreBuffers(this.store, type, list, bytes);
  }

  getByteLength({ bytes }: BufferCopy): number {
    return bytes.byteLength;
  }

  findRetiredType({ lists }: BufferCopy): ComponentType | undefined {
    for (const [type, { count }] of lists) if (type.retired && count > 0) return type;
    return undefined;
  }

  freeCopy({ bytes }: BufferCopy): void {
    bytes.free();
  }

  detachContents(): () => void {
    return detachEntries(this.store.buffers.byType);
  }

  removeTypes(isSelected: TypeFilter): void {
    const { byType } = this.store.buffers;
    for (const [type, buffers] of byType) if (isSelected(type)) for (const buffer of buffers.values()) buffer.free();
    deleteKeys(byType, isSelected);
  }

  updateHash(hasher: Hasher): void {
    for (const [type, buffers] of sortByTypeName(this.store.buffers.byType)) {
      if (type.isChecksummed) hashBuffers(hasher, this.store, type, buffers);
    }
  }
}

function countBytes({ buffers }: Store): number {
  let bytes = 0;
  for (const ofType of buffers.byType.values()) {
    for (const buffer of ofType.values()) bytes += alignUp(buffer.length * buffer.stride, COPY_ALIGNMENT);
  }
  return bytes;
}

function copyBuffers(bytes: SnapshotBytes, list: BufferList, buffers: Map<number, DynamicBuffer> | undefined): void {
  list.count = 0;
  if (!buffers) return;
  for (const buffer of buffers.values()) {
    list.entities[list.count] = buffer.entity;
    list.lengths[list.count++] = buffer.length;
    bytes.write(buffer.address, buffer.length * buffer.stride);
  }
}

function restoreBuffers(store: Store, type: ComponentType, list: BufferList, bytes: SnapshotBytes): void {
  let buffers = store.buffers.byType.get(type);
  if (!buffers && list.count === 0) return;
  if (!buffers || !hasOwners(buffers, list))
    store.buffers.byType.set(type, (buffers = reassignOwners(store, type, list)));
  let i = 0;
  for (const buffer of buffers.values()) {
    buffer.resize(list.lengths[i++]);
    bytes.read(buffer.address, buffer.length * buffer.stride);
  }
}

function hasOwners(buffers: Map<number, DynamicBuffer>, { entities, count }: BufferList): boolean {
  if (buffers.size !== count) return false;
  let i = 0;
  for (const buffer of buffers.values()) if (buffer.entity !== entities[i++]) return false;
  return true;
}

/** A buffer whose entity exists in both states retains its identity, so a reference held by user code stays valid. */
function reassignOwners(
  store: Store,
  type: ComponentType,
  { entities, count }: BufferList,
): Map<number, DynamicBuffer> {
  const oldBuffers = store.buffers.byType.get(type) ?? new Map<number, DynamicBuffer>();
  const buffers = new IndexMap<DynamicBuffer>();
  for (let i = 0; i < count; i++) {
    const index = entities[i] & INDEX_MASK;
    const buffer = oldBuffers.get(index);
    buffers.set(index, buffer?.entity === entities[i] ? buffer : store.buffers.createDetached(type, entities[i]));
  }
  for (const [index, buffer] of oldBuffers) if (buffers.get(index) !== buffer) buffer.free();
  return buffers;
}

function hashBuffers(hasher: Hasher, store: Store, type: ComponentType, buffers: Map<number, DynamicBuffer>): void {
  // `World.buffer` creates an empty buffer on first access, which must not change the checksum.
  const nonEmpty = [...buffers].filter(([, { length }]) => length > 0).sort(([a], [b]) => a - b);
  const lanes = getStoredLanes(type);
  if (nonEmpty.length > 0) hasher.addText(type.name);
  for (const [index, { address, length, stride }] of nonEmpty) {
    hasher.addWord(index);
    hasher.addWord(length);
    for (const lane of lanes) {
      hashLane(hasher, store, lane, address + lane.offset, length, stride >> SCALAR_SHIFT[lane.scalar]);
    }
  }
}
