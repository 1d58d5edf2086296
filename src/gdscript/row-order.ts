import { EcsError } from "../core/errors.ts";
import type { Selection } from "../core/query/selection.ts";
import { getWordCount } from "../core/storage/bits.ts";
import { getRowCount, getStructuralVersion } from "../core/storage/chunk-access.ts";
import type { World } from "../core/world/world.ts";

/** One call of `read` or `entities`. */
interface Listing {
  readonly frame: number;
  readonly rowCount: number;
  readonly orderId: number;
  /** The previous unwritten read of the same column in the same frame, with another row order. */
  readonly previous: Listing | undefined;
}

interface Listings {
  latest: Listing;
  /** The latest read of each column that has not been written since, by its label. */
  readonly byColumn: Map<string, Listing>;
}

/** Rejects a column that is written back after its rows have changed, which would exchange the entities' values. */
export class RowOrder {
  /** Identifies the world and the rows of the latest listing. */
  latestId = 0;
  /** Weak, because a query outlives its scene's world. */
  private readonly byWorld = new WeakMap<World, Listings>();

  recordListing(world: World, rows: Selection, column?: string): void {
    this.latestId = computeOrderId(world, rows);
    let listings = this.byWorld.get(world);
    const frame = world.scheduler.frameCount;
    let previous = column === undefined ? undefined : listings?.byColumn.get(column);
    if (previous?.frame !== frame) previous = undefined;
    else if (previous.orderId === this.latestId) previous = previous.previous;
    const latest = { frame, rowCount: rows.countRows(), orderId: this.latestId, previous };
    if (!listings) this.byWorld.set(world, (listings = { latest, byColumn: new Map() }));
    listings.latest = latest;
    if (column !== undefined) listings.byColumn.set(column, latest);
  }

  /** Call after all listed entities were destroyed: the next written list cannot derive from their listing. */
  clear(world: World): void {
    this.byWorld.delete(world);
  }

  /**
   * `readId` is the `latestId` of the read that returned the array that is being written, or that `isCopy` equals. Any
   * other list may derive from the latest listing or from the unwritten reads of `column`, so none of them may be
   * stale, unless its length or `isUniform` shows that the row order is irrelevant.
   */
  validateWrite(
    world: World,
    rows: Selection,
    column: string,
    { readId, isCopy }: { readonly readId: unknown; readonly isCopy: unknown },
    isUniform: () => boolean,
  ): void {
    const listings = this.byWorld.get(world);
    const orderId = computeOrderId(world, rows);
    const rowCount = rows.countRows();
    const isStale = (listing?: Listing): boolean => listing?.rowCount === rowCount && listing.orderId !== orderId;
    let staleRead = listings?.byColumn.get(column);
    while (staleRead && !isStale(staleRead)) staleRead = staleRead.previous;
    const isIdentified = typeof readId === "number";
    const mayBeStale = isIdentified ? readId !== orderId : staleRead !== undefined || isStale(listings?.latest);
    const isRejected = mayBeStale && ((isIdentified && isCopy !== true) || !isUniform());
    listings?.byColumn.delete(column);
    if (!isRejected) return;
    // A retry is rejected too, until the rows are listed again.
    if (listings && !isIdentified && staleRead) listings.latest = staleRead;
    throw new EcsError(
      "E237",
      `${column} was not written, because the query's entities have changed since it was read. ` +
        "Read it again and write the returned array, or defer the changes with Ecs.kill and Ecs.commands.",
    );
  }
}

function computeOrderId(world: World, rows: Selection): number {
  let hash = 0;
  const mixWord = (word: number): number => (hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1));
  mixWord(world.state.id);
  mixWord(world.state.generation);
  for (let record = 0; record < rows.length; record++) {
    const chunk = rows.getChunkAddress(record);
    mixWord(chunk);
    mixWord(getStructuralVersion(chunk));
    const wordCount = rows.getMaskAddress(record) === 0 ? 0 : getWordCount(getRowCount(chunk));
    for (let word = 0; word < wordCount; word++) mixWord(rows.getMatchingBits(record, word));
  }
  return hash;
}
