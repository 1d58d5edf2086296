import type { Refs } from "./field-kinds.ts";
import { type Views, createViews } from "./scalars.ts";
import type { Struct } from "./struct.ts";

/**
 * Holds validated values before they are written to a world. Every write is staged first, so invalid input throws
 * before any mutation; a command buffer is a staging buffer that is committed later. A record is a mask with one bit
 * per lane that is set, followed by the packed lanes.
 */
export class StagingBuffer implements Refs {
  views: Views = createViews(new ArrayBuffer(256));
  /** Bytes in use, a multiple of 8. */
  length = 0;
  /** Strings, blobs and objects that the records refer to. */
  readonly values: unknown[] = [undefined];

  intern(value: unknown): number {
    return this.values.push(value) - 1;
  }

  /** Whether `_value` is a placeholder of this buffer, which an entity field accepts instead of a handle. */
  ownsPlaceholder(_value: unknown): boolean {
    return false;
  }

  /** Reserves `bytes` at the end of the buffer, and returns their offset. */
  reserve(bytes: number): number {
    const offset = this.length;
    if (offset + bytes > this.views.u8.length) this.grow(offset + bytes);
    this.length = offset + bytes;
    return offset;
  }

  /** Validates `values`, appends them as a record, and returns its offset. */
  appendRecord(struct: Struct, values: unknown): number {
    const offset = this.reserve(struct.recordBytes);
    struct.encode(this, offset, values);
    return offset;
  }

  /** Truncates the buffer to `length` bytes. */
  rewind(length: number): void {
    this.length = length;
    if (length === 0 && this.values.length > 1) this.values.length = 1;
  }

  private grow(bytes: number): void {
    const grown = createViews(new ArrayBuffer(Math.max(bytes, this.views.u8.length * 2)));
    grown.u8.set(this.views.u8);
    this.views = grown;
  }
}

/** The staging buffer for direct writes. It is used as a stack, because a getter in the input can re-enter the API. */
export const scratch = new StagingBuffer();
