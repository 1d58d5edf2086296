// The JavaScript side of the wire (native/wire.h): a buffer shared with C++, through which every value is passed.
//
// A message is a sequence of values from words[Header.Base]. A value is a tag, one extra word, and a payload padded to an even
// length. The tag is the Variant type, or List or Record for an array or dictionary that is serialized. Numbers and
// value types are their own bytes, a string is UTF-32, and all else is a handle in the extra word.
// Each side reads a complete message before it runs anything else, so nested calls reuse the same words.
import { binding } from "../native.ts";
import * as Header from "./header.ts";

export const words = new Int32Array(binding.wire);
export const floats = new Float32Array(binding.wire);
export const doubles = new Float64Array(binding.wire);

/** The next word to read or write. */
export const cursor = { offset: 0 };

/** Runs `callback`, which may call the engine, in the middle of a message. */
export function runNested<A, R>(callback: (argument: A) => R, argument: A): R {
  const base = words[Header.Base];
  const end = words[Header.End];
  const offset = cursor.offset;
  words[Header.Base] = Math.max(offset, end);
  try {
    return callback(argument);
  } finally {
    words[Header.Base] = base;
    words[Header.End] = end;
    cursor.offset = offset;
  }
}

/** On the prototype of each class of the `godot` module: its Variant type. */
export const TYPE = Symbol("type");
/** On a wrapper: the handle of the engine value that it references. */
export const HANDLE = Symbol("handle");

export interface Wrapper {
  readonly [TYPE]: number;
  [HANDLE]: number;
}

/** The serialization of one non-primitive Variant type. */
export interface Codec {
  /** The payload's padded length; zero for a handle. */
  size: number;
  /** `offset` is the payload's first word. */
  read(offset: number): unknown;
  write(value: object, offset: number): void;
  /** For PackedByteArray: copies `buffer` into a new one. */
  convertBuffer?(buffer: ArrayBuffer): Wrapper;
}

const codecTable: Codec[] = [];
/** By Variant type. */
export const codecs: readonly Codec[] = codecTable;

/** Codecs call the engine, and engine calls use codecs, so the entry point sets them once, before the first call. */
export function setCodecs(codecsByType: ReadonlyMap<number, Codec>): void {
  for (const [type, codec] of codecsByType) codecTable[type] = codec;
}

export function writeHandle(value: object, offset: number): void {
  words[offset - 1] = (value as Wrapper)[HANDLE];
}
