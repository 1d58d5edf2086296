import { allocate, heap, release } from "../storage/arena.ts";
import { getBitsBelow, popCount, getWordCount } from "../storage/bits.ts";
import type { Match } from "./description.ts";

/**
 * The word offsets in a record. Each argument has two words: its column address (0 if missing) and its change version
 * address.
 */
export const RECORD_CHUNK = 0;
export const RECORD_CAPACITY = 1;
export const RECORD_MASK = 2;
export const RECORD_ARGUMENTS = 3;

/**
 * The chunks and rows of one query iteration, as an i32 table in the arena with one record per chunk. Every iteration
 * method reads this table, so all visit the same rows, and WebAssembly processes it in one call. A record's mask is 0
 * if every row matches. Row counts are read from the chunks, so the table stays valid across most changes.
 */
export class Selection {
  address = 0;
  /** The record count, and the number of words per record. */
  length = 0;
  stride = RECORD_ARGUMENTS;

  private capacityBytes = 0;
  /** Masks are allocated downwards from the end of the block. */
  private masksStart = 0;

  /** Clears the table, and ensures capacity for `recordCount` records and `maskBytes` of masks. */
  reset(argumentCount: number, recordCount: number, maskBytes: number): void {
    this.stride = RECORD_ARGUMENTS + argumentCount * 2;
    this.length = 0;
    const requiredBytes = recordCount * this.stride * 4 + maskBytes;
    if (requiredBytes > this.capacityBytes) {
      const bytes = 1 << (32 - Math.clz32(requiredBytes - 1));
      const address = allocate(bytes);
      this.free();
      this.address = address;
      this.capacityBytes = bytes;
    }
    this.masksStart = this.address + this.capacityBytes;
  }

  /**
   * Returns the address at which to compute the next record's mask. It is reserved only if it is then passed to `push`.
   */
  getNextMaskAddress(capacity: number): number {
    return this.masksStart - getWordCount(capacity) * 4;
  }

  push(match: Match, chunk: number, mask: number): void {
    const { i32 } = heap;
    const { columns } = match;
    const recordStart = this.getRecordStart(this.length++);
    i32[recordStart + RECORD_CHUNK] = chunk;
    i32[recordStart + RECORD_CAPACITY] = match.archetype.rowsPerChunk;
    i32[recordStart + RECORD_MASK] = mask;
    for (let argument = 0; argument < columns.length; argument++) {
      const column = columns[argument];
      i32[recordStart + RECORD_ARGUMENTS + argument * 2] = column === undefined ? 0 : chunk + column.offset;
      i32[recordStart + RECORD_ARGUMENTS + argument * 2 + 1] = column === undefined ? 0 : chunk + column.versionOffset;
    }
    if (mask !== 0) this.masksStart = mask;
  }

  /** The index in `heap.i32` of a record's first word. */
  getRecordStart(record: number): number {
    return (this.address >> 2) + record * this.stride;
  }

  getChunkAddress(record: number): number {
    return heap.i32[this.getRecordStart(record) + RECORD_CHUNK];
  }

  getMaskAddress(record: number): number {
    return heap.i32[this.getRecordStart(record) + RECORD_MASK];
  }

  /** Returns one word of the mask of matching rows in `record`, even if the record stores no mask. */
  getMatchingBits(record: number, word: number): number {
    const mask = this.getMaskAddress(record);
    return mask === 0 ? getBitsBelow(heap.i32[this.getChunkAddress(record) >> 2], word) : heap.i32[(mask >> 2) + word];
  }

  /** Returns the number of matching rows in `record`. */
  countRecordRows(record: number): number {
    const rowCount = heap.i32[this.getChunkAddress(record) >> 2];
    const mask = this.getMaskAddress(record);
    if (mask === 0) return rowCount;
    let matchCount = 0;
    for (let word = 0; word < getWordCount(rowCount); word++) matchCount += popCount(heap.i32[(mask >> 2) + word]);
    return matchCount;
  }

  countRows(): number {
    let rowCount = 0;
    for (let record = 0; record < this.length; record++) rowCount += this.countRecordRows(record);
    return rowCount;
  }

  free(): void {
    if (this.capacityBytes > 0) release(this.address, this.capacityBytes);
    this.address = this.capacityBytes = this.length = 0;
  }
}
