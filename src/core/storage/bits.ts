// Bit masks in the arena: one bit per row, in 32-bit words.
import { heap } from "./arena.ts";

export function getWordCount(rowCount: number): number {
  return (rowCount + 31) >> 5;
}

export function testBit(maskAddress: number, row: number): boolean {
  return (heap.i32[(maskAddress >> 2) + (row >> 5)] & (1 << row)) !== 0;
}

export function setBit(maskAddress: number, row: number, isSet: boolean): void {
  const wordIndex = (maskAddress >> 2) + (row >> 5);
  heap.i32[wordIndex] = isSet ? heap.i32[wordIndex] | (1 << row) : heap.i32[wordIndex] & ~(1 << row);
}

/** The bits of word `wordIndex` that represent rows below `rowCount`. */
export function getBitsBelow(rowCount: number, wordIndex: number): number {
  const remainingRows = rowCount - (wordIndex << 5);
  return remainingRows >= 32 ? -1 : remainingRows <= 0 ? 0 : ~(-1 << remainingRows);
}

/** Sets the bits of `count` rows, starting at `firstRow`. */
export function setBits(maskAddress: number, firstRow: number, count: number): void {
  for (let wordIndex = firstRow >> 5; wordIndex < getWordCount(firstRow + count); wordIndex++) {
    heap.i32[(maskAddress >> 2) + wordIndex] |=
      getBitsBelow(firstRow + count, wordIndex) & ~getBitsBelow(firstRow, wordIndex);
  }
}

export function popCount(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The index of the lowest set bit. */
export function getLowestBit(mask: number): number {
  return 31 - Math.clz32(mask & -mask);
}
