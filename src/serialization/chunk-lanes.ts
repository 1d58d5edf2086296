// Reads a lane of an archetype across its chunks.
import { assembleModule } from "../compiler/backend/generate.ts";
import { type Scalar, SCALAR_SHIFT } from "../core/schema/scalars.ts";
import type { Archetype } from "../core/storage/archetype.ts";
import { MAX_PAGES, heap, memory } from "../core/storage/arena.ts";
import type { LaneArray } from "../core/storage/chunk.ts";
import { ARRAY_CLASSES } from "./image.ts";

/** Below this chunk count, scalar comparison is faster than assembling the SIMD module. */
const MIN_SIMD_CHUNKS = 128;

/** A view of a lane in the world's chunks, so that a save copies it only once. It is valid until the world changes. */
export class ChunkLane {
  readonly scalar: Scalar;
  /** The row count, or 1 if all rows have the same value. */
  readonly length: number;
  private readonly archetype: Archetype;
  private readonly offset: number;

  constructor(archetype: Archetype, scalar: Scalar, offset: number) {
    this.archetype = archetype;
    this.scalar = scalar;
    this.offset = offset;
    this.length = isUniform(archetype, offset, SCALAR_SHIFT[scalar]) ? 1 : archetype.count;
  }

  get byteLength(): number {
    return this.length << SCALAR_SHIFT[this.scalar];
  }

  copyTo(target: Uint8Array, targetOffset: number): void {
    const { addresses, rowsPerChunk } = this.archetype;
    const { buffer } = heap.u8;
    const { byteLength, offset } = this;
    const bytesPerChunk = rowsPerChunk << SCALAR_SHIFT[this.scalar];
    for (let copiedBytes = 0, chunkIndex = 0; copiedBytes < byteLength; copiedBytes += bytesPerChunk) {
      target.set(
        new Uint8Array(buffer, addresses[chunkIndex++] + offset, Math.min(bytesPerChunk, byteLength - copiedBytes)),
        targetOffset + copiedBytes,
      );
    }
  }

  toArray(): LaneArray {
    const cells = new ARRAY_CLASSES[this.scalar](this.length);
    this.copyTo(new Uint8Array(cells.buffer), 0);
    return cells;
  }
}

/** Returns whether all rows are bitwise equal: the first chunk is uniform, and the other chunks equal it. */
function isUniform({ addresses, rowsPerChunk, tailRows }: Archetype, offset: number, shift: number): boolean {
  const firstLane = addresses[0] + offset;
  const lastChunkIndex = addresses.length - 1;
  const width = 1 << shift;
  if (!areBytesEqual(firstLane, firstLane + width, ((lastChunkIndex === 0 ? tailRows : rowsPerChunk) << shift) - width))
    return false;
  const byteCount = rowsPerChunk << shift;
  const isEqual =
    memory && lastChunkIndex >= MIN_SIMD_CHUNKS && byteCount % 16 === 0
      ? (simdComparator ??= assembleComparator())
      : areWordsEqual;
  for (let chunkIndex = 1; chunkIndex < lastChunkIndex; chunkIndex++) {
    if (!isEqual(firstLane, addresses[chunkIndex] + offset, byteCount)) return false;
  }
  return lastChunkIndex === 0 || areBytesEqual(firstLane, addresses[lastChunkIndex] + offset, tailRows << shift);
}

type MemoryComparator = (first: number, second: number, byteCount: number) => boolean | number;

function areBytesEqual(first: number, second: number, byteCount: number): boolean {
  const { u8 } = heap;
  for (let i = 0; i < byteCount; i++) if (u8[first + i] !== u8[second + i]) return false;
  return true;
}

function areWordsEqual(first: number, second: number, byteCount: number): boolean {
  const { i32 } = heap;
  let differingBits = 0;
  for (let i = 0; i < byteCount >> 2; i++) differingBits |= i32[(first >> 2) + i] ^ i32[(second >> 2) + i];
  return differingBits === 0;
}

let simdComparator: MemoryComparator | undefined;

function assembleComparator(): MemoryComparator {
  const generateLoad = (start: string): string => `(v128.load (i32.add (local.get ${start}) (local.get $at)))`;
  const module = assembleModule(`(module (import "arena" "memory" (memory 1 ${MAX_PAGES} shared))
    (func (export "same") (param $first i32) (param $second i32) (param $bytes i32) (result i32)
      (local $at i32) (local $differing v128)
      (loop $vectors
        (local.set $differing (v128.or (local.get $differing) (v128.xor ${generateLoad("$first")} ${generateLoad("$second")})))
        (br_if $vectors (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $bytes))))
      (i32.eqz (v128.any_true (local.get $differing)))))`);
  return new WebAssembly.Instance(module, { arena: { memory: memory! } }).exports.same as MemoryComparator;
}
