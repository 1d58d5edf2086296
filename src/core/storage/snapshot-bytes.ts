import { alignUp } from "../schema/scalars.ts";
import { MAX_ARENA_BYTES, allocate, copyBytes, heap, release } from "./arena.ts";

/** The maximum arena usage of all snapshots, so that a long history cannot exhaust the memory of the worlds. */
const ARENA_BUDGET = MAX_ARENA_BYTES / 4;
/** Copies out of shared memory are several times slower unless source and destination have the same alignment. */
export const COPY_ALIGNMENT = 8;
const NO_BYTES = new Uint8Array(0);

interface Block {
  address: number;
  bytes: number;
}

let arenaBytes = 0;
const finalizer = typeof FinalizationRegistry === "function" ? new FinalizationRegistry(freeBlock) : undefined;

function freeBlock(block: Block): void {
  if (block.bytes > 0) release(block.address, block.bytes);
  arenaBytes -= block.bytes;
  block.address = block.bytes = 0;
}

/**
 * A snapshot's storage for copies of arena blocks. Copying within the arena is twice as fast as copying out of it, but
 * the garbage collector does not account for arena memory. So only a reused snapshot is stored in the arena.
 */
export class SnapshotBytes {
  byteLength = 0;
  private offset = 0;
  private readonly block: Block = { address: 0, bytes: 0 };
  private externalBytes = NO_BYTES;
  private isRegistered = false;

  /** Ensures capacity for `bytes`, and discards the contents. */
  reset(bytes: number, isReused: boolean): void {
    this.byteLength = bytes;
    this.offset = 0;
    if (bytes <= this.block.bytes) return;
    const blockBytes = 2 ** Math.ceil(Math.log2(bytes));
    freeBlock(this.block);
    if (isReused && finalizer && arenaBytes + blockBytes <= ARENA_BUDGET) {
      this.block.address = allocate(blockBytes);
      arenaBytes += this.block.bytes = blockBytes;
      this.externalBytes = NO_BYTES;
      if (!this.isRegistered) finalizer.register(this, this.block);
      this.isRegistered = true;
    } else if (bytes > this.externalBytes.length) {
      this.externalBytes = new Uint8Array(isReused ? Math.ceil(bytes * 1.25) : bytes);
    }
  }

  /** Appends `bytes` bytes from the arena at `address`. */
  write(address: number, bytes: number): void {
    if (this.block.bytes > 0) copyBytes(this.block.address + this.offset, address, bytes);
    else this.externalBytes.set(heap.u8.subarray(address, address + bytes), this.offset);
    this.offset += alignUp(bytes, COPY_ALIGNMENT);
  }

  rewind(): void {
    this.offset = 0;
  }

  /** Copies the next stored block to the arena at `address`. */
  read(address: number, bytes: number): void {
    if (this.block.bytes > 0) copyBytes(address, this.block.address + this.offset, bytes);
    else heap.u8.set(this.externalBytes.subarray(this.offset, this.offset + bytes), address);
    this.offset += alignUp(bytes, COPY_ALIGNMENT);
  }

  free(): void {
    this.byteLength = 0;
    freeBlock(this.block);
    this.externalBytes = NO_BYTES;
  }
}
