// Verifies that the arena can hold all copies of a group of entities, before the first one is created.
import type { Archetype } from "./archetype.ts";
import { ArenaReservation } from "./arena-reservation.ts";
import { CHUNK_BYTES, getUntouchedBytes } from "./arena.ts";

/**
 * Throws E014 unless there is memory for `count` copies, each with a row in `archetypes` and a block of `bufferBytes`.
 */
export function validateCopyCapacity(
  archetypes: readonly Archetype[],
  bufferBytes: readonly number[],
  count: number,
): void {
  let maxBytes = 0;
  for (const { layout } of archetypes) maxBytes += (count / layout.full.capacity + 2) * layout.full.chunkBytes;
  // A block is less than twice its requested size, and small blocks are split from whole chunks.
  for (const bytes of bufferBytes) maxBytes += bytes * 2 * count + CHUNK_BYTES;
  if (maxBytes <= getUntouchedBytes()) return;
  const rowCounts = new Map<Archetype, number>();
  for (const archetype of archetypes) rowCounts.set(archetype, (rowCounts.get(archetype) ?? archetype.count) + count);
  const reservation = new ArenaReservation();
  try {
    for (const [archetype, rowCount] of rowCounts) reservation.reserveChunks(archetype, rowCount);
    for (const bytes of bufferBytes) for (let copy = 0; copy < count; copy++) reservation.reserveBlock(bytes);
  } finally {
    reservation.releaseAll();
  }
}
