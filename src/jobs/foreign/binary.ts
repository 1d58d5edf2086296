// The subset of the WebAssembly binary format that is needed to find a module's instructions and signatures.

export class BinaryReader {
  readonly bytes: Uint8Array;
  offset = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isDone(): boolean {
    return this.offset >= this.bytes.length;
  }

  readByte(): number {
    return this.bytes[this.offset++];
  }

  /** Reads an unsigned LEB128. It also skips a signed one correctly. */
  readLeb128(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = this.readByte();
      value += (byte & 127) * unit;
      if (!(byte >= 128)) return value;
    }
  }

  /** Reads a length-prefixed byte sequence. */
  readBlock(): Uint8Array {
    const length = this.readLeb128();
    return this.bytes.subarray(this.offset, (this.offset += length));
  }

  readVector<T>(readItem: () => T): T[] {
    return Array.from({ length: this.readLeb128() }, readItem);
  }
}

/** Encodes a non-negative `value` as LEB128, in a form that decodes identically as signed and as unsigned. */
export function encodeLeb128(value: number): number[] {
  return value < 64 ? [value] : [(value & 127) | 128, ...encodeLeb128(value >>> 7)];
}

export function prefixLength(bytes: readonly number[]): number[] {
  return encodeLeb128(bytes.length).concat(bytes);
}

/** The operands of each opcode range: "n" is a LEB128, "l" a vector of them, and "." a byte. */
type Operands = readonly (readonly [first: number, last: number, operands: string])[];

const UNPREFIXED_OPERANDS: Operands = [
  [0x00, 0x01, ""],
  [0x02, 0x04, "n"],
  [0x05, 0x05, ""],
  [0x0b, 0x0b, ""],
  [0x0c, 0x0d, "n"],
  [0x0e, 0x0e, "ln"],
  [0x0f, 0x0f, ""],
  [0x10, 0x10, "n"],
  [0x11, 0x11, "nn"],
  [0x12, 0x12, "n"],
  [0x13, 0x13, "nn"],
  [0x1a, 0x1b, ""],
  [0x1c, 0x1c, "l"],
  [0x20, 0x26, "n"],
  [0x28, 0x3e, "nn"],
  [0x3f, 0x42, "n"],
  [0x43, 0x43, "...."],
  [0x44, 0x44, "........"],
  [0x45, 0xc4, ""],
];

/** Bulk memory, SIMD and atomics, by their first byte. */
const PREFIXED_OPERANDS: Readonly<Record<number, Operands>> = {
  0xfc: [
    [0, 7, ""],
    [8, 8, "nn"],
    [9, 9, "n"],
    [10, 10, "nn"],
    [11, 11, "n"],
  ],
  0xfd: [
    [0, 11, "nn"],
    [12, 13, ".".repeat(16)],
    [21, 34, "."],
    [84, 91, "nn."],
    [92, 93, "nn"],
    [14, 0x113, ""],
  ],
  0xfe: [
    [3, 3, "."],
    [0, 0x4e, "nn"],
  ],
};

/** Skips one instruction. Returns false if its opcode is unknown. */
export function skipInstruction(reader: BinaryReader): boolean {
  const firstByte = reader.readByte();
  const opcode = PREFIXED_OPERANDS[firstByte] ? reader.readLeb128() : firstByte;
  const entry = (PREFIXED_OPERANDS[firstByte] ?? UNPREFIXED_OPERANDS).find(
    ([low, high]) => opcode >= low && opcode <= high,
  );
  for (const operand of entry?.[2] ?? "") {
    if (operand === "l") reader.readVector(() => reader.readLeb128());
    else if (operand === "n") reader.readLeb128();
    else reader.readByte();
  }
  return entry !== undefined;
}
