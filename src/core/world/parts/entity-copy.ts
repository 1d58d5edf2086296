// A snapshot's block copy of the entity table and the chunks.
import type { Archetype } from "../../storage/archetype.ts";
import { heap } from "../../storage/arena.ts";
import { ARCHETYPE_OFFSET, ENTITY_LANE_OFFSET } from "../../storage/chunk-header.ts";
import { markRestored } from "../../storage/chunk.ts";
import { SLOT_BYTES } from "../../storage/entity-table.ts";
import type { Layout } from "../../storage/layout.ts";
import { EntitySets } from "../../storage/relation-pairs.ts";
import { SnapshotBytes } from "../../storage/snapshot-bytes.ts";
import type { Store } from "../../storage/store.ts";
import { ArenaReservation } from "../../storage/arena-reservation.ts";

const reservation = new ArenaReservation();
/** The row count to restore for each archetype, by id. */
const restoredRowCounts: number[] = [];

/** The arrays are overwritten in place, so a reused snapshot allocates nothing. */
export class EntityCopy {
  readonly archetypes: Archetype[] = [];
  readonly bytes = new SnapshotBytes();
  private readonly rowCounts: number[] = [];
  /** The layout of each archetype at the time of the snapshot: a compact one may have grown since. */
  private readonly layouts: Layout[] = [];
  /** The address of each chunk. A chunk that is restored to the same address needs no entity table update. */
  private readonly addresses: number[] = [];
  private readonly table = { slotCount: 0, occupiedCount: 0, firstFree: 0, hasAttachments: false };
  private readonly children = new EntitySets();
  private version = 0;

  capture(store: Store, isReused: boolean): void {
    this.bytes.reset(countBytes(store), isReused);
    this.version = store.version;
    copyTableFields(this.table, store.entities);
    this.bytes.write(store.entities.address, store.entities.slotCount * SLOT_BYTES);
    this.captureChunks(store);
    this.children.copyFrom(store.children);
  }

  /** Throws E014, with the contents unchanged, if there is not enough memory for `restore`. */
  prepareRestore(store: Store): void {
    store.entities.ensureCapacity(this.table.slotCount - store.entities.occupiedCount);
    try {
      for (let i = 0; i < this.archetypes.length; i++) {
        const target = getTargetArchetype(store, this.archetypes[i]);
        const layout = this.layouts[i];
        const reusedRows = target.layout === layout ? target.addresses.length * layout.capacity : 0;
        for (let row = reusedRows; row < this.rowCounts[i]; row += layout.capacity)
          reservation.reserveBlock(layout.allocationBytes);
      }
    } finally {
      reservation.releaseAll();
    }
  }

  restore(store: Store): void {
    // The chunks include their change versions, which must not exceed the version of `store`.
    store.version = Math.max(store.version, this.version);
    this.bytes.rewind();
    copyTableFields(store.entities, this.table);
    this.bytes.read(store.entities.address, this.table.slotCount * SLOT_BYTES);
    this.restoreChunks(store);
    store.children.copyFrom(this.children);
  }

  private captureChunks({ archetypes: { list } }: Store): void {
    let archetypeCount = 0;
    let chunkIndex = 0;
    for (let id = 0; id < list.length; id++) {
      const { addresses, count, layout } = list[id];
      if (count === 0) continue;
      this.archetypes[archetypeCount] = list[id];
      this.layouts[archetypeCount] = layout;
      this.rowCounts[archetypeCount++] = count;
      for (let i = 0; i < addresses.length; i++)
        this.bytes.write((this.addresses[chunkIndex++] = addresses[i]), layout.chunkBytes);
    }
    if (this.archetypes.length > archetypeCount) this.archetypes.length = this.layouts.length = archetypeCount;
  }

  private restoreLayouts(store: Store): void {
    let hasChanged = false;
    for (let i = 0; i < this.archetypes.length; i++) {
      const target = getTargetArchetype(store, this.archetypes[i]);
      if (target.layout === this.layouts[i]) continue;
      target.clear();
      target.setLayout(this.layouts[i]);
      hasChanged = true;
    }
    // Direct edges assume that neither end becomes compact again.
    if (hasChanged) store.archetypes.retainOnly(store.archetypes.list);
  }

  private restoreChunks(store: Store): void {
    this.restoreLayouts(store);
    const { archetypes, rowCounts } = this;
    const { list } = store.archetypes;
    for (let id = 0; id < list.length; id++) restoredRowCounts[id] = 0;
    for (let i = 0; i < archetypes.length; i++)
      restoredRowCounts[getTargetArchetype(store, archetypes[i]).id] = rowCounts[i];
    for (let id = 0; id < list.length; id++) list[id].resize(restoredRowCounts[id]);

    const version = ++store.version;
    for (let i = 0, chunkIndex = 0; i < archetypes.length; i++) {
      const { addresses, id, layout } = getTargetArchetype(store, archetypes[i]);
      for (let position = 0; position < addresses.length; position++) {
        const chunk = addresses[position];
        this.bytes.read(chunk, layout.chunkBytes);
        heap.i32[(chunk + ARCHETYPE_OFFSET) >> 2] = id;
        markRestored(chunk, version);
        if (chunk === this.addresses[chunkIndex++]) continue;
        store.entities.setRunLocations(chunk, heap.i32[chunk >> 2], (chunk + ENTITY_LANE_OFFSET) >> 3);
      }
    }
  }
}

function copyTableFields(to: EntityCopy["table"], from: EntityCopy["table"]): void {
  to.slotCount = from.slotCount;
  to.occupiedCount = from.occupiedCount;
  to.firstFree = from.firstFree;
  to.hasAttachments = from.hasAttachments;
}

function countBytes({ entities, archetypes: { list } }: Store): number {
  let bytes = entities.slotCount * SLOT_BYTES;
  for (let id = 0; id < list.length; id++) bytes += list[id].addresses.length * list[id].layout.chunkBytes;
  return bytes;
}

/** Returns the store's equivalent of `archetype`, which may have been reclaimed or belong to another world. */
function getTargetArchetype({ archetypes }: Store, archetype: Archetype): Archetype {
  return archetypes.list[archetype.id] === archetype
    ? archetype
    : archetypes.getOrCreate(archetype.layout, archetype.shared);
}
