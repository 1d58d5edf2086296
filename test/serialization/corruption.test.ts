import { EcsError, Health, Parent, Random, World, arenaUsage, loadWorld, saveWorld, saveWorldJson } from "godotecs";
import { describe, expect, it } from "vitest";
import { xxHash32 } from "../../src/core/storage/hash.ts";
import { computeWideHash } from "../../src/serialization/wide-hash.ts";
import { createSampleWorld } from "./sample-world.ts";

const source = createSampleWorld();
const [binary, json] = [saveWorld(source), saveWorldJson(source)];
const targetWorld = new World();
targetWorld.createMany(3, Health);
const initialChecksum = targetWorld.checksum();

function getLoadErrorCode(save) {
  try {
    loadWorld(save, targetWorld);
  } catch (error) {
    if (!(error instanceof EcsError) || targetWorld.checksum() !== initialChecksum) throw error;
    return error.code;
  }
  throw new Error("The save was accepted.");
}

/** Recomputes the header hash, so that a modified file passes the integrity check. */
function updateHash(bytes) {
  const words = new Int32Array(bytes.buffer);
  words[3] = computeWideHash(words.subarray(4));
  return bytes;
}

function editJson(change) {
  const { check: _check, ...content } = JSON.parse(json);
  change(content);
  return JSON.stringify(content);
}

it("matches the reference xxHash32", () => {
  // The result of libxxhash for these bytes.
  expect(xxHash32(new Int32Array(Uint8Array.from({ length: 32 }, (_, i) => i).buffer))).toBe(0x830741c1);
});

it("rejects every truncation", () => {
  const codes = new Set();
  for (let length = 0; length < binary.length; length++) codes.add(getLoadErrorCode(binary.subarray(0, length)));
  for (let length = 0; length < json.trimEnd().length; length++) codes.add(getLoadErrorCode(json.slice(0, length)));
  expect([...codes]).toEqual(["E401", "E402"]);
});

it("rejects a flipped bit in any byte", () => {
  const rng = new Random(1);
  const codes = new Set();
  for (let offset = 0; offset < binary.length; offset++)
    codes.add(getLoadErrorCode(binary.with(offset, binary[offset] ^ (1 << rng.nextInt(0, 8)))));
  expect([...codes].sort()).toEqual(["E401", "E402", "E403"]);
});

it("rejects random corruption of JSON, unless the content is equivalent", () => {
  const [rng, bytes] = [new Random(2), new Uint8Array(Buffer.from(json))];
  for (let round = 0; round < 1000; round++) {
    const corrupted = bytes.with(rng.nextInt(0, bytes.length), rng.nextInt(0, 256));
    let world;
    try {
      world = loadWorld(corrupted);
    } catch (error) {
      expect(error.code).toMatch(/^E40[123]$/);
    }
    if (world) expect(world.checksum()).toBe(source.checksum());
    world?.dispose();
  }
});

it("either rejects a mutation that passes the integrity check or loads a valid world, in bounded memory", () => {
  const rng = new Random(3);
  const pickRandom = (list) => list[rng.nextInt(0, list.length)];
  const invalidValues = [
    -1,
    0,
    2 ** 31,
    1.5,
    null,
    true,
    "",
    "0v1",
    "9v9",
    "__proto__",
    "kit.Item",
    "entity",
    [],
    {},
    [[]],
  ];
  const mutate = (node) => {
    const key = pickRandom(Object.keys(node));
    if (typeof node[key] === "object" && Object.keys(node[key] ?? {}).length > 0 && rng.nextInt(0, 8) > 0)
      mutate(node[key]);
    else node[key] = pickRandom(invalidValues);
  };
  const outcomes = new Set();
  const { carvedBytes } = arenaUsage();
  for (let round = 0; round < 2000; round++) {
    const offset = rng.nextInt(0, 2) ? rng.nextInt(16, binary.length) : binary.length - rng.nextInt(1, 500);
    const save =
      round % 2 ? editJson(mutate) : updateHash(binary.with(offset, pickRandom([0, 1, 2, 48, 49, 57, 127, 255])));
    let world;
    try {
      world = loadWorld(save);
    } catch (error) {
      expect(error.code, error.stack).toMatch(/^E40[1-7]$/);
    }
    outcomes.add(world !== undefined);
    world?.checksum();
    world?.destroyMany(world.entities());
    expect(world?.count() ?? 0).toBe(0);
    world?.dispose();
  }
  expect(outcomes.size).toBe(2);
  expect(arenaUsage().carvedBytes - carvedBytes).toBeLessThan(2 ** 30);
});

describe("a load error names its cause", () => {
  const hierarchy = new World();
  hierarchy.create(Parent({ value: hierarchy.create(Parent) }));
  const oversizedField = { array: { array: "f64", length: 16000 }, length: 16000 };
  it.each([
    ["an empty file", new Uint8Array(0), /E401.*empty/],
    ["a PNG image", Uint8Array.of(0x89, 0x50, 0x4e, 0x47), /E401/],
    ["other JSON", '{"name": "game"}', /E401.*"format"/],
    ["UTF-16", Buffer.from(`\ufeff${json}`, "utf16le"), /E401.*UTF-16/],
    ["a newer binary format", binary.with(8, 3), /E403.*format 3/],
    ["a newer JSON format", json.replace('"version": 2', '"version": 3'), /E403.*format 3/],
    ["converted line endings", binary.filter((_, offset) => offset !== 5), /E402.*line endings/],
    ["an edit", json.replace("Zoë", "Zoe"), /E402.*delete its "check"/],
    ["a missing entity", editJson((save) => save.entities.shift()), /E402.*"free"/],
    [
      "a parent cycle",
      saveWorldJson(hierarchy)
        .replace('"value":null', '"value":"1v1"')
        .replace(/,\n {2}"check.*/, ""),
      /E402.*ancestor/,
    ],
    [
      "too many lanes",
      editJson((save) => save.types.push({ name: "W", kind: "data", version: 1, fields: [["a", oversizedField]] })),
      /E404.*lanes/,
    ],
    [
      "deep nesting",
      json.replace('"streams": ', `"deep": ${"[".repeat(9000)}${"]".repeat(9000)}, "streams": `),
      /E404.*nesting/,
    ],
  ])("for %s", (_label, save, message) => {
    expect(() => loadWorld(save, targetWorld)).toThrow(message);
    expect(targetWorld.checksum()).toBe(initialChecksum);
  });
});

describe("a JSON save loads after a text editor has reformatted it", () => {
  const reverseKeys = (_key, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  it.each([
    ["with CRLF and a byte order mark", `\ufeff${json.replaceAll("\n", "\r\n")}\r\n\r\n`],
    ["with tabs", JSON.stringify(JSON.parse(json), null, "\t")],
    ["with its keys in another order", JSON.stringify(JSON.parse(json, reverseKeys))],
    ["with escapes and other numerals", json.replaceAll("ë", "\\u00eb").replaceAll('"scale":1', '"scale":1.0')],
  ])("%s", (_label, text) => {
    expect([loadWorld(text).checksum(), loadWorld(Buffer.from(text)).checksum()]).toEqual([
      source.checksum(),
      source.checksum(),
    ]);
  });
});
