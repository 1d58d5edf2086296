import { EcsError } from "../errors.ts";
import { type Entity, INDEX_MASK, MAX_VERSION, VERSION_UNIT } from "../schema/entity.ts";
import { allocate, copyBytes, heap, release, shrinkBlock } from "./arena.ts";

export const MAX_ENTITIES = INDEX_MASK;
export const SLOT_BYTES = 8;
/**
 * Set in a version word once the entity has had a buffer, a relation pair or a child, which `destroy` must clean up.
 */
const ATTACHED_FLAG = 1 << 30;
/** The location of a handle that a command buffer has reserved. The entity is created at playback. */
export const RESERVED = 0;

const END_OF_LIST = -1;
const MIN_SLOTS = 64;

/**
 * A slot of two i32 in the arena per entity index: the version and the row location. A free slot's location is negative
 * and encodes the next free index as `-2 - next`.
 */
export class EntityTable {
  address = 0;
  capacity = 0;
  /** The number of slots that have ever been allocated. */
  slotCount = 0;
  /** The number of slots that are alive, reserved or retired. */
  occupiedCount = 0;
  firstFree = END_OF_LIST;
  /** Whether `ATTACHED_FLAG` has been set on any entity. */
  hasAttachments = false;

  private readonly beforeMove: () => void;

  /** `beforeMove` is called before the table changes its address. */
  constructor(beforeMove: () => void) {
    this.beforeMove = beforeMove;
  }

  /** Returns the location of `entity` if it is alive, and otherwise a value of at most 0. */
  locate(entity: Entity): number {
    const index = entity & INDEX_MASK;
    if (index >= this.slotCount) return -1;
    const { i32 } = heap;
    const slot = (this.address >> 2) + index * 2;
    return (i32[slot] & MAX_VERSION) * VERSION_UNIT + index === entity ? i32[slot + 1] : -1;
  }

  getLocation(index: number): number {
    return heap.i32[(this.address >> 2) + index * 2 + 1];
  }

  getHandle(index: number): Entity {
    return (heap.i32[(this.address >> 2) + index * 2] & MAX_VERSION) * VERSION_UNIT + index;
  }

  setLocation(index: number, location: number): void {
    heap.i32[(this.address >> 2) + index * 2 + 1] = location;
  }

  isAttached(index: number): boolean {
    return (heap.i32[(this.address >> 2) + index * 2] & ATTACHED_FLAG) !== 0;
  }

  markAttached(index: number): void {
    heap.i32[(this.address >> 2) + index * 2] |= ATTACHED_FLAG;
    this.hasAttachments = true;
  }

  /** Grows the table so that the next `count` calls of `allocateSlot` cannot fail. */
  ensureCapacity(count: number): void {
    if (this.occupiedCount + count > this.capacity) this.grow(this.occupiedCount + count);
  }

  /** Undoes an `ensureCapacity` whose slots were not allocated. `capacity` is the value from before that call. */
  shrink(capacity: number): void {
    if (capacity === 0) return this.clear();
    shrinkBlock(this.address, this.capacity * SLOT_BYTES, capacity * SLOT_BYTES);
    this.capacity = capacity;
  }

  /** Throws E013 if `count` more entities exceed `MAX_ENTITIES`. */
  validateCount(count: number): void {
    if (this.occupiedCount + count <= MAX_ENTITIES) return;
    throw new EcsError(
      "E013",
      `The entity count would exceed the limit of ${MAX_ENTITIES} per world. Destroy entities, or use another world.`,
    );
  }

  /** Allocates a slot for `location`, and returns its handle. Call `ensureCapacity` first. */
  allocateSlot(location: number): Entity {
    if (this.firstFree === END_OF_LIST) this.linkUnusedSlots(1);
    const index = this.firstFree;
    const slot = ((this.address >> 2) + (index << 1)) | 0;
    this.firstFree = -2 - heap.i32[slot + 1];
    heap.i32[slot + 1] = location;
    this.occupiedCount++;
    return heap.i32[slot] * VERSION_UNIT + index;
  }

  /**
   * Allocates slots for `count` rows from `firstLocation`. Writes the handles to `heap.f64` at `laneStart` and to
   * `handles` at `handleOffset`.
   */
  allocateRun(firstLocation: number, count: number, laneStart: number, handles: Entity[], handleOffset: number): void {
    const { i32, f64 } = heap;
    const slots = this.address >> 2;
    const unit = VERSION_UNIT;
    let index = this.firstFree;
    for (let i = 0; i < count; i++) {
      if (index < 0) index = this.linkUnusedSlots(count - i);
      const slot = (slots + (index << 1)) | 0;
      handles[(handleOffset + i) | 0] = f64[(laneStart + i) | 0] = i32[slot] * unit + index;
      index = (-2 - i32[(slot + 1) | 0]) | 0;
      i32[(slot + 1) | 0] = (firstLocation + i) | 0;
    }
    this.firstFree = index;
    this.occupiedCount += count;
  }

  /** Assigns `count` rows from `firstLocation` to the entities in `heap.f64` at `laneStart`. */
  setRunLocations(firstLocation: number, count: number, laneStart: number): void {
    const { i32, f64 } = heap;
    const locations = (this.address >> 2) + 1;
    const mask = INDEX_MASK;
    for (let i = 0; i < count; i++)
      i32[(locations + ((f64[(laneStart + i) | 0] & mask) << 1)) | 0] = (firstLocation + i) | 0;
  }

  /** Frees the slots of the `count` entities in `heap.f64` at `laneStart`, in reverse order. */
  freeRun(laneStart: number, count: number): void {
    const { i32, f64 } = heap;
    const slots = this.address >> 2;
    const mask = INDEX_MASK;
    const maxVersion = MAX_VERSION;
    let next = this.firstFree;
    for (let i = count - 1; i >= 0; i--) {
      const index = f64[(laneStart + i) | 0] & mask;
      const slot = (slots + (index << 1)) | 0;
      const version = i32[slot] & maxVersion;
      if (version === maxVersion) {
        this.retireSlot(index);
        continue;
      }
      i32[slot] = (version + 1) | 0;
      i32[(slot + 1) | 0] = (-2 - next) | 0;
      next = index;
    }
    this.firstFree = next;
    this.occupiedCount -= count;
  }

  reserveHandle(): Entity {
    this.ensureCapacity(1);
    return this.allocateSlot(RESERVED);
  }

  freeSlot(index: number): void {
    const { i32 } = heap;
    const slot = (this.address >> 2) + index * 2;
    const version = i32[slot] & MAX_VERSION;
    this.occupiedCount--;
    if (version === MAX_VERSION) return this.retireSlot(index);
    i32[slot] = version + 1;
    i32[slot + 1] = -2 - this.firstFree;
    this.firstFree = index;
  }

  /** Removes all slots and releases the memory. */
  clear(): void {
    if (this.capacity > 0) release(this.address, this.capacity * SLOT_BYTES);
    this.address = this.capacity = this.slotCount = this.occupiedCount = 0;
    this.firstFree = END_OF_LIST;
    this.hasAttachments = false;
  }

  /** An index with exhausted versions stays occupied permanently, because reusing it would revalidate stale handles. */
  private retireSlot(index: number): void {
    this.setLocation(index, -2 - END_OF_LIST);
    this.occupiedCount++;
  }

  /** Fills the empty free list with `count` unused slots, and returns the first index. */
  private linkUnusedSlots(count: number): number {
    const firstIndex = this.slotCount;
    const end = (this.slotCount += count);
    for (let index = firstIndex, slot = (this.address >> 2) + firstIndex * 2; index < end; index++, slot += 2) {
      heap.i32[slot] = 1;
      heap.i32[slot + 1] = -2 - (index + 1 < end ? index + 1 : END_OF_LIST);
    }
    return (this.firstFree = firstIndex);
  }

  private grow(minCapacity: number): void {
    this.validateCount(minCapacity - this.occupiedCount);
    const capacity = Math.min(MAX_ENTITIES, 1 << (32 - Math.clz32(Math.max(minCapacity, MIN_SLOTS) - 1)));
    this.beforeMove();
    const address = allocate(capacity * SLOT_BYTES);
    if (this.capacity > 0) {
      copyBytes(address, this.address, this.slotCount * SLOT_BYTES);
      release(this.address, this.capacity * SLOT_BYTES);
    }
    this.address = address;
    this.capacity = capacity;
  }
}
