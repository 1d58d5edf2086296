// The part of a save that both formats write as the same JSON: everything except the entities.
import { MAX_PENDING_EVENTS } from "../../core/world/parts/events.ts";
import { type ClockValues, Clock } from "../../core/world/parts/clock.ts";
import { type EventsImage, type WorldImage, collectTypes } from "../image.ts";
import { InstanceDecoder } from "../instances/instance-json.ts";
import { validateLimit } from "../errors.ts";
import { type Json, readList, readRecord, readString, createUnexpectedValueError, readInteger } from "./parse.ts";
import { Schema } from "./schema.ts";
import { type ValueWriter, ValueReader } from "./values.ts";

export const COMMON_KEYS = [
  "name",
  "clock",
  "random",
  "streams",
  "handleTags",
  "parts",
  "types",
  "singletons",
  "events",
  "blobs",
  "objects",
];

type Common = Pick<
  WorldImage,
  "name" | "clock" | "random" | "streams" | "handleTags" | "parts" | "singletons" | "events"
>;

/** `types` and `blobs` are the writer's own lists, which grow as more values are written. */
export function writeCommon(image: WorldImage, writer: ValueWriter): Json {
  writer.addTypes(collectTypes(image));
  return {
    name: image.name,
    clock: image.clock,
    random: writeRandom(image.random),
    streams: image.streams.map(([group, state]) => [group, writeRandom(state)]),
    ...(image.handleTags && { handleTags: image.handleTags }),
    ...(image.parts.length > 0 && { parts: image.parts }),
    types: writer.types,
    singletons: image.singletons.map(({ type, values }) => ({
      type: type.name,
      values: writer.writeValues(type, values),
    })),
    events: image.events.map((channel) => writeEvents(channel, writer)),
    blobs: writer.blobs,
  };
}

export function readCommon(json: Json): {
  common: Common;
  schema: Schema;
  reader: ValueReader;
  decoder: InstanceDecoder;
} {
  const schema = new Schema(json.types);
  const reader = new ValueReader(schema, json.blobs);
  const common: Common = {
    name: readString(json.name, '"name"'),
    clock: readClock(json.clock),
    random: readRandom(json.random),
    streams: readPairs(json.streams, "a stream", readRandom),
    handleTags: json.handleTags === undefined ? undefined : readHandleTags(json.handleTags),
    parts: readPairs(json.parts ?? [], 'an entry of "parts"', (image) => image ?? null),
    singletons: readList(json.singletons, '"singletons"').map((entry) => {
      const singleton = readRecord(entry, "a singleton", ["type", "values"]);
      const type = schema.getType(singleton.type, "singleton");
      return { type, values: reader.readValues(type, singleton.values) };
    }),
    events: readList(json.events, '"events"').map((entry) => readEvents(entry, schema, reader)),
  };
  return { common, schema, reader, decoder: new InstanceDecoder(readList(json.objects ?? [], '"objects"')) };
}

function readHandleTags(json: unknown): number[] {
  const numbers = readList(json, '"handleTags"').map((value) =>
    readInteger(value, 'an element of "handleTags"', 0, 2 ** 30),
  );
  if (numbers.length % 2 === 1) return numbers;
  throw createUnexpectedValueError('"handleTags"', json, "a list of odd length");
}

function writeRandom(state: bigint): string {
  return state.toString(16).padStart(16, "0");
}

function readRandom(json: unknown): bigint {
  if (typeof json === "string" && /^[\da-f]{16}$/i.test(json)) return BigInt(`0x${json}`);
  throw createUnexpectedValueError("a random state", json, "16 hexadecimal digits");
}

function readPairs<T>(json: unknown, label: string, read: (value: unknown) => T): [string, T][] {
  return readList(json, label).map((pair) => [
    readString(readList(pair, label)[0], label),
    read((pair as unknown[])[1]),
  ]);
}

function readClock(json: unknown): ClockValues {
  const clock: ClockValues = { ...new Clock() };
  const storedClock = readRecord(json, '"clock"', Object.keys(clock));
  for (const key of Object.keys(clock) as (keyof ClockValues)[]) {
    const value = storedClock[key];
    if (!Number.isFinite(value) || (value as number) < 0)
      throw createUnexpectedValueError(`clock.${key}`, value, "a non-negative number");
    clock[key] = key === "tick" || key === "spillCount" ? readInteger(value, `clock.${key}`) : (value as number);
  }
  return clock;
}

function writeEvents(channel: EventsImage, writer: ValueWriter): Json {
  const { type } = channel;
  const events = channel.events.map((values) => writer.writeValues(type, values));
  const retained = channel.events.map((values) => writer.writeRetained(type, values) ?? null);
  return { ...channel, type: type.name, events, ...(retained.some(Boolean) && { retained }) };
}

function readEvents(entry: unknown, schema: Schema, reader: ValueReader): EventsImage {
  const json = readRecord(entry, 'an entry of "events"', [
    "type",
    "events",
    "retained",
    "cursors",
    "frameStart",
    "ripeAtNextStep",
  ]);
  const type = schema.getType(json.type, "event");
  const events = readList(json.events, `the events of ${type.name}`);
  validateLimit(`events of ${type.name}`, events.length, MAX_PENDING_EVENTS);
  const retained = readList(json.retained ?? [], `"retained" of ${type.name}`);
  const readEventIndex = (value: unknown): number =>
    readInteger(value, `an index into the events of ${type.name}`, 0, events.length);
  return {
    type,
    events: events.map((stored, index) => {
      const values = reader.readValues(type, stored);
      if (index < retained.length) reader.readRetained(type, values, retained[index]);
      return values;
    }),
    cursors: readPairs(json.cursors, "a cursor", readEventIndex),
    frameStart: readEventIndex(json.frameStart),
    ripeAtNextStep: readEventIndex(json.ripeAtNextStep),
  };
}
