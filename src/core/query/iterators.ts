import { EcsError } from "../errors.ts";
import type { AnyComponent, Definition } from "../schema/types.ts";
import { type Archetype, getArchetypeAt } from "../storage/archetype.ts";
import { heap } from "../storage/arena.ts";
import { testBit, getWordCount } from "../storage/bits.ts";
import { type WritableColumn, Chunk } from "../storage/chunk.ts";
import type { Description } from "./description.ts";
import type { Selection } from "./selection.ts";
import { type Selector, getChunkIndex } from "./selector.ts";
import type { RowBinder, RowBinderPool } from "./row-binder.ts";

/** An iterator for `for … of`. It opens at the first `next`, and closes on completion, `break` or an exception. */
abstract class QueryIterator<T> implements IterableIterator<T> {
  protected readonly selector: Selector;
  protected selection: Selection | undefined = undefined;
  protected record = -1;
  private isAbandoned = false;
  protected readonly result = { done: false, value: undefined as T | undefined };

  constructor(selector: Selector) {
    this.selector = selector;
  }

  [Symbol.iterator](): this {
    return this;
  }

  abstract next(): IteratorResult<T>;

  return(): IteratorResult<T> {
    if (this.selection) this.close(this.selection);
    this.selection = this.result.value = undefined;
    this.result.done = true;
    return this.result as IteratorResult<T>;
  }

  abandon(): void {
    this.return();
    this.isAbandoned = true;
  }

  private close(selection: Selection): void {
    const { iterators } = this.selector.store;
    iterators[iterators.lastIndexOf(this)] = iterators[iterators.length - 1];
    iterators.pop();
    this.selector.close(selection);
  }

  /** Advances to the next record, and returns whether there is one. */
  protected advance(): boolean {
    if (this.isAbandoned) {
      throw new EcsError(
        "E024",
        "A query iterator was used after the system that started it returned. Iterate over entities() instead.",
      );
    }
    if (this.result.done) return false;
    if (!this.selection) {
      this.selection = this.selector.open();
      this.selector.store.iterators.push(this);
    }
    return ++this.record < this.selection.length;
  }
}

export class RowIterator<T> extends QueryIterator<T> {
  private readonly pool: RowBinderPool;
  private binder: RowBinder | undefined = undefined;
  private chunk = 0;
  private mask = 0;
  private row = 0;
  private rowCount = 0;

  constructor(selector: Selector, pool: RowBinderPool) {
    super(selector);
    this.pool = pool;
  }

  next(): IteratorResult<T> {
    for (;;) {
      while (this.row < this.rowCount) {
        const row = this.row++;
        if (this.mask !== 0 && !testBit(this.mask, row)) continue;
        this.binder!.routines.load(this.binder!, this.chunk, row);
        return this.result as IteratorResult<T>;
      }
      if (!this.advance()) return this.return();
      this.enterChunk();
    }
  }

  override return(): IteratorResult<T> {
    if (this.binder) this.pool.release(this.binder);
    this.binder = undefined;
    this.rowCount = 0;
    return super.return();
  }

  private enterChunk(): void {
    const binder = (this.binder ??= this.pool.acquire(this.selector.store));
    this.result.value = binder.row as T;
    this.chunk = binder.enterChunk(this.selection!, this.record);
    this.mask = this.selection!.getMaskAddress(this.record);
    this.rowCount = heap.i32[this.chunk >> 2];
    this.row = 0;
  }
}

/** A chunk in a query's iteration. `W` is the components that the query writes. */
export class QueryChunk<W = AnyComponent> extends Chunk {
  /** The chunk's index in the iteration: the sort key for a parallel writer. */
  index = 0;
  /** One bit per row that matches the query, in 32-bit words. Undefined if every row matches. */
  mask: Uint32Array | undefined = undefined;

  private readonly description: Description;
  private maskWords: Uint32Array | undefined = undefined;

  /** @internal */
  constructor(archetype: Archetype, chunkIndex: number, description: Description) {
    super(archetype, chunkIndex);
    this.description = description;
  }

  /** Returns whether `row` matches the query. Enable bits and relations can exclude rows. */
  includes(row: number): boolean {
    return this.mask === undefined ? row < this.count : (this.mask[row >> 5] & (1 << row)) !== 0;
  }

  /** Returns the lanes of a component that the query writes, and marks its column as changed. */
  override write<V, K extends "data" | "object">(component: Definition<V, K> & W): WritableColumn<V, K> {
    for (const { type, writes } of this.description.arguments) {
      if (writes && type === component?.type) return super.write(component as Definition<V, K>);
    }
    throw new EcsError("E025", `${this.description} does not write ${component?.name}. Wrap it in write().`);
  }

  /** @internal Copies the mask at address `mask`, so that a nested iteration cannot overwrite it. */
  setSelection(index: number, mask: number): void {
    this.index = index;
    this.mask = undefined;
    if (mask === 0) return;
    const wordCount = getWordCount(this.capacity);
    if (this.maskWords?.length !== wordCount) this.maskWords = new Uint32Array(wordCount);
    const words = (this.mask = this.maskWords);
    for (let word = 0; word < words.length; word++) words[word] = heap.u32[(mask >> 2) + word];
  }
}

/** A query's chunk objects, which retain their typed arrays between iterations. */
export type ChunkCache = WeakMap<Archetype, QueryChunk[]>;

export class ChunkIterator extends QueryIterator<QueryChunk> {
  private readonly cache: ChunkCache;

  constructor(selector: Selector, cache: ChunkCache) {
    super(selector);
    this.cache = cache;
  }

  next(): IteratorResult<QueryChunk> {
    if (!this.advance()) return this.return();
    const address = this.selection!.getChunkAddress(this.record);
    const archetype = getArchetypeAt(address);
    const chunkIndex = getChunkIndex(address);
    let chunks = this.cache.get(archetype);
    if (!chunks) this.cache.set(archetype, (chunks = []));
    const chunk = (chunks[chunkIndex] ??= new QueryChunk(archetype, chunkIndex, this.selector.description));
    chunk.setSelection(this.record, this.selection!.getMaskAddress(this.record));
    this.result.value = chunk;
    return this.result as IteratorResult<QueryChunk>;
  }
}
