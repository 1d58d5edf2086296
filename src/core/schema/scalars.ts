/** One typed array per scalar type, all over the same buffer. */
export interface Views {
  u8: Uint8Array;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
  i32: Int32Array;
  u32: Uint32Array;
  f32: Float32Array;
  f64: Float64Array;
}

export type Scalar = keyof Views;

/** The size of a scalar is `1 << shift` bytes. */
export const SCALAR_SHIFT: Readonly<Record<Scalar, number>> = {
  u8: 0,
  i8: 0,
  u16: 1,
  i16: 1,
  i32: 2,
  u32: 2,
  f32: 2,
  f64: 3,
};

export function createViews(buffer: ArrayBufferLike): Views {
  const byteLength = buffer.byteLength;
  return {
    u8: new Uint8Array(buffer, 0, byteLength),
    i8: new Int8Array(buffer, 0, byteLength),
    u16: new Uint16Array(buffer, 0, byteLength / 2),
    i16: new Int16Array(buffer, 0, byteLength / 2),
    i32: new Int32Array(buffer, 0, byteLength / 4),
    u32: new Uint32Array(buffer, 0, byteLength / 4),
    f32: new Float32Array(buffer, 0, byteLength / 4),
    f64: new Float64Array(buffer, 0, byteLength / 8),
  };
}

export function alignUp(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}
