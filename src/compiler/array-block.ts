// The arena block that backs a shared array, and its lifetime rules.
import { allocate, heap, release } from "../core/storage/arena.ts";
import type { LaneArray } from "../core/storage/chunk.ts";
import { type Resource, freeWhenCollected } from "../core/storage/finalizer.ts";
import { type Evictable, trackResource } from "../core/world/generation-resources.ts";

export class ArrayBlock implements Resource, Evictable {
  /** A power of two, because the arena rounds allocations up. */
  readonly bytes: number;
  /** A typed array over the block was returned to a caller, so the block must keep its address. */
  isPinned = false;

  /** 0 once freed, and while evicted. */
  private address: number;
  private evictedBytes: Uint8Array | undefined = undefined;
  private readonly generationResources: Set<Evictable> | undefined;

  constructor(minBytes: number) {
    this.address = allocate(minBytes);
    this.bytes = 2 ** (32 - Math.clz32(minBytes - 1));
    this.generationResources = trackResource(this);
  }

  /** Moves evicted contents back into the arena. */
  getAddress(): number {
    if (this.evictedBytes !== undefined) {
      this.address = allocate(this.bytes);
      heap.u8.set(this.evictedBytes, this.address);
      this.evictedBytes = undefined;
    }
    return this.address;
  }

  /** Moves the contents to the JavaScript heap, where the garbage collector accounts for their size. */
  evict(): void {
    if (this.isPinned || this.address === 0) return;
    const contents = heap.u8.slice(this.address, this.address + this.bytes);
    this.free();
    this.evictedBytes = contents;
  }

  free(): void {
    if (this.address !== 0) release(this.address, this.bytes);
    this.address = 0;
    this.evictedBytes = undefined;
    this.generationResources?.delete(this);
  }
}

/** Referenced by a shared array and its views. The block is freed once none of them is reachable. */
export class BlockReference {
  readonly block: ArrayBlock;

  constructor(minBytes: number) {
    this.block = new ArrayBlock(minBytes);
    freeWhenCollected(this, this.block);
  }
}

const referenceByView = new WeakMap<LaneArray, BlockReference>();

/** Keeps the block allocated for as long as `view`, or a subarray of it, is reachable. */
export function pinBlock<V extends LaneArray>(view: V, reference: BlockReference): V {
  reference.block.isPinned = true;
  referenceByView.set(view, reference);
  return Object.defineProperty(view, "subarray", { value: createPinnedSubarray });
}

function createPinnedSubarray(this: LaneArray, begin?: number, end?: number): LaneArray {
  return pinBlock(Object.getPrototypeOf(this).subarray.call(this, begin, end), referenceByView.get(this)!);
}
