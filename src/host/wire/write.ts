// Serializes values into the wire.
import { EcsError, formatValue } from "../../core/errors.ts";
import { runNested, codecs, cursor, doubles, TYPE, words, type Wrapper } from "./buffer.ts";
import * as Header from "./header.ts";
import * as Tag from "./tag.ts";

const MAX_DEPTH = 64;
// Any value but a string fits in the remaining words, so one check for each value is enough.
const LAST_START = words.length - 32;

/** A number that reaches Godot as a float even when it is an integer. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }
}

export const createSizeError = (): EcsError =>
  new EcsError("E212", "One call can carry 64 MB of strings, arrays and dictionaries. Use a packed array.");

export const createDepthError = (): EcsError =>
  new EcsError("E212", `Arrays and dictionaries can nest ${MAX_DEPTH} deep. Does this one contain itself?`);

/** Starts a message. */
export function beginMessage(): void {
  cursor.offset = words[Header.Base];
}

/** Adds a value at the cursor. */
export function writeValue(value: unknown, depth = 0): void {
  const offset = cursor.offset;
  if (offset > LAST_START) throw createSizeError();
  if (typeof value === "number") writeNumber(value, offset);
  else if (value === null || value === undefined) writeTag(Tag.Nil, 0);
  else if (typeof value === "object") {
    const type = (value as Partial<Wrapper>)[TYPE];
    if (type === undefined) return writePlain(value, depth);
    const codec = codecs[type];
    words[offset] = type;
    codec.write(value, offset + 2);
    cursor.offset = offset + 2 + codec.size;
  } else if (typeof value === "string") writeString(value, offset);
  else if (typeof value === "boolean") writeTag(Tag.Bool, value ? 1 : 0);
  else if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) {
    writeInteger(Number(BigInt.asIntN(32, value)), Number(value >> 32n), offset);
  } else throw createConversionError(value);
}

function writeTag(tag: number, extra: number): void {
  words[cursor.offset] = tag;
  words[cursor.offset + 1] = extra;
  cursor.offset += 2;
}

function writeNumber(value: number, offset: number): void {
  if (Number.isSafeInteger(value)) writeInteger(value | 0, Math.floor(value / 2 ** 32), offset);
  else writeFloat(value, offset);
}

function writeInteger(low: number, high: number, offset: number): void {
  words[offset] = Tag.Int;
  words[offset + 2] = low;
  words[offset + 3] = high;
  cursor.offset = offset + 4;
}

function writeFloat(value: number, offset: number): void {
  words[offset] = Tag.Float;
  doubles[(offset + 2) >> 1] = value;
  cursor.offset = offset + 4;
}

function writeString(text: string, offset: number): void {
  if (offset + text.length > LAST_START) throw createSizeError();
  let end = offset + 2;
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index)!;
    if (point > 0xffff) index++;
    // Godot's strings cannot contain a NUL or a lone surrogate.
    words[end++] = point === 0 || (point >= 0xd800 && point <= 0xdfff) ? 0xfffd : point;
  }
  words[offset] = Tag.String;
  words[offset + 1] = end - offset - 2;
  cursor.offset = (end + 1) & ~1;
}

function writePlain(value: object, depth: number): void {
  if (depth >= MAX_DEPTH) throw createDepthError();
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) {
    const keys = Object.keys(value);
    // A getter may call the engine.
    const values = runNested<object, unknown[]>(Object.values, value);
    writeTag(Tag.Record, keys.length);
    for (let index = 0; index < keys.length; index++) {
      writeValue(keys[index]);
      writeValue(values[index], depth + 1);
    }
  } else if (Array.isArray(value)) {
    const count = value.length;
    writeTag(Tag.List, count);
    for (let index = 0; index < count; index++) writeValue(value[index], depth + 1);
  } else if (value instanceof Float) writeFloat(value.value, cursor.offset);
  else if (value instanceof Map) {
    const entries = [...value];
    writeTag(Tag.Record, entries.length);
    for (const entry of entries) for (const part of entry) writeValue(part, depth + 1);
  } else if (value instanceof ArrayBuffer) writeValue(runNested(codecs[Tag.PackedByteArray].convertBuffer!, value));
  else throw createConversionError(value);
}

function createConversionError(value: unknown): EcsError {
  const label = typeof value === "object" ? `an instance of ${value?.constructor?.name}` : formatValue(value);
  const hint =
    typeof value === "function"
      ? "Wrap it in Callable.create()."
      : "Pass a number, a string, an array, a plain object or a type from the godot module.";
  return new EcsError("E213", `Godot has no type for ${label}. ${hint}`);
}
