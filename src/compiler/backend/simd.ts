// Generates WAT that loads and stores four rows. An f64 value occupies two vectors, and any other value one.
import { STORAGE, type Storage } from "../ir/ir.ts";
import type { Type } from "../ir/operators.ts";

export type Vector = readonly string[];

export const getLocal = (local: string): string => `(local.get ${local})`;
export const setLocal = (local: string, code: string): string => `(local.set ${local} ${code})`;
export const constI32 = (value: number): string => `(i32.const ${value})`;
export const andVectors = (a: string, b: string): string => `(v128.and ${a} ${b})`;
export const ZERO = "(v128.const i32x4 0 0 0 0)";
export const ONES = "(v128.const i32x4 -1 -1 -1 -1)";
export const ROWS = [0, 1, 2, 3];

/** Selects 32-bit words: indices 0 to 3 from `a`, and 4 to 7 from `b`. */
export function shuffleWords(words: readonly number[], a: string, b = a): string {
  return `(i8x16.shuffle ${words.flatMap((word) => ROWS.map((byte) => word * 4 + byte)).join(" ")} ${a} ${b})`;
}

/** Returns two of the four rows of `vector`, in the operand layout of an f64 operator. */
export function extractHalf(type: Type, vector: Vector, half: number): string {
  if (type === "f64") return vector[half];
  if (type === "bool") return shuffleWords(half === 0 ? [0, 0, 1, 1] : [2, 2, 3, 3], vector[0]);
  return half === 0 ? vector[0] : shuffleWords([2, 3, 2, 3], vector[0]);
}

/** Combines the two results of an f64 operator into a four-row value. */
export function fromHalves(type: Type, [low, high]: Vector): Vector {
  return type === "f64" ? [low, high] : [shuffleWords(type === "bool" ? [0, 2, 4, 6] : [0, 1, 4, 5], low, high)];
}

export function blendVectors(type: Type, mask: string, newValue: Vector, oldValue: Vector): Vector {
  const getMask = (half: number) => (type === "f64" ? extractHalf("bool", [mask], half) : mask);
  return newValue.map((part, half) => `(v128.bitselect ${part} ${oldValue[half]} ${getMask(half)})`);
}

/** Canonicalizes NaN to all ones, because the bits of a computed NaN differ between engines and processors. */
export function canonicalizeNaN(type: Type, vector: Vector): Vector {
  if (type === "i32") return vector;
  return vector.map((part) => `(v128.or ${part} (${type === "f32" ? "f32x4" : "f64x2"}.ne ${part} ${part}))`);
}

const getSignSuffix = (storage: Storage) => (storage[0] === "u" ? "u" : "s");

/** Wraps `vector` to the range of `storage`, as a store followed by a load would. */
export function wrapToStorage(storage: Storage, vector: string): string {
  const unusedBits = 32 - STORAGE[storage].size * 8;
  return unusedBits <= 0
    ? vector
    : `(i32x4.shr_${getSignSuffix(storage)} (i32x4.shl ${vector} ${constI32(unusedBits)}) ${constI32(unusedBits)})`;
}

export function loadRows(storage: Storage, address: string, offset: number): Vector {
  const formatAddress = (extra = 0) => `offset=${offset + extra} ${address}`;
  const sign = getSignSuffix(storage);
  switch (STORAGE[storage].size) {
    case 1:
      return [
        `(i32x4.extend_low_i16x8_${sign} (i16x8.extend_low_i8x16_${sign} (v128.load32_zero ${formatAddress()})))`,
      ];
    case 2:
      return [`(v128.load16x4_${sign} ${formatAddress()})`];
    case 4:
      return [`(v128.load ${formatAddress()})`];
    default:
      return [`(v128.load ${formatAddress()})`, `(v128.load ${formatAddress(16)})`];
  }
}

/** `vector` may be evaluated twice. */
export function storeRows(storage: Storage, address: string, offset: number, vector: Vector): string[] {
  const { size } = STORAGE[storage];
  if (size >= 4) return vector.map((part, half) => `(v128.store offset=${offset + half * 16} ${address} ${part})`);
  const bytes = Array.from({ length: 16 }, (_, byte) => (Math.floor(byte / size) % 4) * 4 + (byte % size));
  return [
    `(v128.store${size * 32}_lane offset=${offset} 0 ${address} (i8x16.shuffle ${bytes.join(" ")} ${vector[0]} ${vector[0]}))`,
  ];
}

export function gatherRows(storage: Storage, addresses: string, itemOffset: number): Vector {
  const { size } = STORAGE[storage];
  const offset = `offset=${itemOffset * size}`;
  const extractAddress = (row: number) => `(i32x4.extract_lane ${row} ${addresses})`;
  const loadLanes = (rows: number[]) =>
    rows
      .slice(1)
      .reduce(
        (accumulator, row, index) =>
          `(v128.load${size * 8}_lane ${offset} ${index + 1} ${extractAddress(row)} ${accumulator})`,
        `(v128.load${size * 8}_zero ${offset} ${extractAddress(rows[0])})`,
      );
  if (size >= 4) return size === 8 ? [loadLanes([0, 1]), loadLanes([2, 3])] : [loadLanes(ROWS)];
  const loadItem = (row: number) => `(i32.load${size * 8}_${getSignSuffix(storage)} ${offset} ${extractAddress(row)})`;
  return [
    ROWS.slice(1).reduce(
      (accumulator, row) => `(i32x4.replace_lane ${row} ${accumulator} ${loadItem(row)})`,
      `(i32x4.splat ${loadItem(0)})`,
    ),
  ];
}

function transposeRows([a, b, c, d]: readonly string[], saveToLocal: (code: string) => string): string[] {
  return [0, 2].flatMap((from) => {
    const words = [from, from + 4, from + 1, from + 5];
    const [front, back] = [saveToLocal(shuffleWords(words, a, b)), saveToLocal(shuffleWords(words, c, d))];
    return [shuffleWords([0, 1, 4, 5], front, back), shuffleWords([2, 3, 6, 7], front, back)];
  });
}

/**
 * Loads two or four words from word index `first` at each address, with one load per row. Returns one vector per word.
 */
export function gatherWords(
  addresses: string,
  first: number,
  wordCount: 2 | 4,
  saveToLocal: (code: string) => string,
): string[] {
  const load = wordCount === 2 ? "v128.load64_zero" : "v128.load";
  const rows = ROWS.map((row) => saveToLocal(`(${load} offset=${first * 4} (i32x4.extract_lane ${row} ${addresses}))`));
  return transposeRows(rows, saveToLocal);
}

/**
 * Stores each row's `values` contiguously at its address. `saveToLocal` ensures that an expression is evaluated once.
 */
export function scatterRows(
  storage: Storage,
  addresses: readonly string[],
  values: readonly Vector[],
  saveToLocal: (code: string) => string,
  emit: (code: string) => void,
): void {
  const { size } = STORAGE[storage];
  let index = 0;
  // Transpose each 4x4 block, so that it takes four full-vector stores.
  for (; size === 4 && index + 4 <= values.length; index += 4) {
    const rows = transposeRows(
      values.slice(index, index + 4).map((value) => saveToLocal(value[0])),
      saveToLocal,
    );
    for (const row of ROWS) emit(`(v128.store offset=${index * 4} ${addresses[row]} ${rows[row]})`);
  }
  for (; index < values.length; index++) {
    const parts = values[index].map(saveToLocal);
    for (const row of ROWS) {
      const [part, lane] = size === 8 ? [parts[row >> 1], row & 1] : [parts[0], (row * 4) / size];
      emit(`(v128.store${size * 8}_lane offset=${index * size} ${lane} ${addresses[row]} ${part})`);
    }
  }
}
