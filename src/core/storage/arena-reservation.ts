import type { Archetype } from "./archetype.ts";
import { allocate, release } from "./arena.ts";

/**
 * Allocates arena blocks temporarily to verify that all of them fit, so that populating a world cannot fail partway.
 */
export class ArenaReservation {
  private readonly blocks: number[] = [];

  reserveBlock(bytes: number): void {
    if (bytes > 0) this.blocks.push(allocate(bytes), bytes);
  }

  /** Reserves the additional chunks that the archetype needs to hold `rowCount` rows. */
  reserveChunks({ addresses, rowsPerChunk, layout }: Archetype, rowCount: number): void {
    for (let chunkCount = addresses.length; chunkCount * rowsPerChunk < rowCount; chunkCount++)
      this.reserveBlock(layout.chunkBytes);
  }

  releaseAll(): void {
    while (this.blocks.length > 0) {
      const bytes = this.blocks.pop()!;
      release(this.blocks.pop()!, bytes);
    }
  }
}
