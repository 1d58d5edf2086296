// Verifies that the arena can serve all row moves of a bulk operation, before the first one.
import type { Archetype } from "./archetype.ts";
import { ArenaReservation } from "./arena-reservation.ts";
import { CHUNK_BYTES, getUntouchedBytes } from "./arena.ts";

export interface RowMove {
  readonly source: Archetype;
  readonly target: Archetype;
  readonly rowCount: number;
  /** Whether `moveRows` performs the move, which frees or transfers all chunks of `source`. */
  readonly isBulk: boolean;
}

/** Throws E014 unless there is memory for `moves`, performed in order. */
export function validateMoveCapacity(moves: readonly RowMove[]): void {
  const blocks: [bytes: number, count: number][] = [];
  const rowCounts = new Map<Archetype, number>();
  let totalBytes = 0;
  let freedChunkCount = 0;
  for (const { source, target, rowCount, isBulk } of moves) {
    const oldCount = rowCounts.get(target) ?? target.count;
    const newCount = oldCount + rowCount;
    rowCounts.set(target, newCount);
    const { isCompact, full } = target.layout;
    const layout = isCompact ? target.layout.getVariantFor(newCount) : full;
    const isTransfer = isBulk && source.layout.storageKey === layout.storageKey;
    let chunkCount = isTransfer ? 1 : Math.ceil(newCount / layout.capacity) - Math.ceil(oldCount / layout.capacity);
    // A compact chunk is copied each time it grows, and its earlier sizes total less than the final one.
    if (isCompact) chunkCount += 2;
    const reusedCount = layout.chunkBytes === CHUNK_BYTES ? Math.min(chunkCount, freedChunkCount) : 0;
    freedChunkCount -= reusedCount;
    if (isBulk && !isTransfer && source.layout.chunkBytes === CHUNK_BYTES) freedChunkCount += source.addresses.length;
    blocks.push([layout.allocationBytes, chunkCount - reusedCount]);
    totalBytes += Math.max(layout.chunkBytes, CHUNK_BYTES) * (chunkCount - reusedCount);
  }
  if (totalBytes <= getUntouchedBytes()) return;
  const reservation = new ArenaReservation();
  try {
    for (const [bytes, count] of blocks) for (let index = 0; index < count; index++) reservation.reserveBlock(bytes);
  } finally {
    reservation.releaseAll();
  }
}
