// Deserializes values from the wire.
import { codecs, cursor, doubles, words } from "./buffer.ts";
import * as Tag from "./tag.ts";

const MAX_CACHED_LENGTH = 48;
const STRING_CACHE_SIZE = 1024;
const CODE_POINTS_PER_CALL = 8192;

// The same names are passed repeatedly. A cached string has its hash computed, so Map and property lookups are fast.
const stringCache: string[] = Array.from({ length: STRING_CACHE_SIZE }, () => "");

/** The value at the cursor. */
export function readValue(): unknown {
  const tag = words[cursor.offset];
  const extra = words[cursor.offset + 1];
  const offset = (cursor.offset += 2);
  switch (tag) {
    case Tag.Nil:
      return null;
    case Tag.Bool:
      return extra !== 0;
    case Tag.Int:
      cursor.offset = offset + 2;
      return words[offset + 1] === words[offset] >> 31 ? words[offset] : combineInt64(words[offset], words[offset + 1]);
    case Tag.Float:
      cursor.offset = offset + 2;
      return doubles[offset >> 1];
    case Tag.String:
      cursor.offset = offset + ((extra + 1) & ~1);
      return extra <= MAX_CACHED_LENGTH ? readShortString(offset, extra) : readString(offset, extra);
    case Tag.List:
      return readList(extra);
    case Tag.Record:
      return readRecord(extra);
  }
  const codec = codecs[tag];
  cursor.offset = offset + codec.size;
  return codec.read(offset);
}

export function readList(count: number): unknown[] {
  const list: unknown[] = [];
  for (let index = 0; index < count; index++) list.push(readValue());
  return list;
}

function combineInt64(low: number, high: number): number | bigint {
  const value = high * 2 ** 32 + (low >>> 0);
  return Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low >>> 0);
}

function readShortString(offset: number, length: number): string {
  let hash = length;
  for (let index = 0; index < length; index++) hash = (Math.imul(hash, 31) + words[offset + index]) | 0;
  const slot = hash & (STRING_CACHE_SIZE - 1);
  const cached = stringCache[slot];
  if (cached.length === length) {
    let index = 0;
    while (index < length && cached.charCodeAt(index) === words[offset + index]) index++;
    if (index === length) return cached;
  }
  return (stringCache[slot] = readString(offset, length));
}

function readString(offset: number, length: number): string {
  let text = "";
  for (const end = offset + length; offset < end; offset += CODE_POINTS_PER_CALL) {
    text += Reflect.apply(
      String.fromCodePoint,
      null,
      words.subarray(offset, Math.min(end, offset + CODE_POINTS_PER_CALL)),
    );
  }
  return text;
}

/** A plain object, or a Map from the first key that is not a string. */
function readRecord(count: number): object {
  const record: Record<string, unknown> = {};
  for (let index = 0; index < count; index++) {
    const key = readValue();
    if (typeof key !== "string") {
      const map = new Map<unknown, unknown>(Object.entries(record)).set(key, readValue());
      while (++index < count) map.set(readValue(), readValue());
      return map;
    }
    if (key !== "__proto__") record[key] = readValue();
    else
      Object.defineProperty(record, key, { value: readValue(), enumerable: true, writable: true, configurable: true });
  }
  return record;
}
