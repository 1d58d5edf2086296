// Every released format has fixtures here. Never regenerate them: add new files for a new format.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { loadWorld } from "godotecs";
import { FORMAT_VERSION } from "../../src/serialization/format/parse.ts";
import { describeWorld } from "./random-world.ts";
import { createSampleWorld } from "./sample-world.ts";

const files = Array.from({ length: FORMAT_VERSION }, (_, i) => [`format-${i + 1}.save`, `format-${i + 1}.json`]).flat();

it.each(files)("loads %s completely", (name) => {
  const [loaded, expected] = [
    loadWorld(readFileSync(new URL(`fixtures/${name}`, import.meta.url))),
    createSampleWorld(),
  ];
  expect(describeWorld(loaded)).toEqual(describeWorld(expected));
  expect([loaded.name, loaded.checksum(), loaded.create()]).toEqual(["sample", expected.checksum(), expected.create()]);
});
