// test/serialization/godot/save_test.gd compares Godot with the same checksums.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { RUNTIMES, bundleProgram, runBundle } from "../support/runtimes.ts";

const expected = JSON.parse(readFileSync(new URL("fixtures/checksums.json", import.meta.url), "utf8"));
const replay = JSON.stringify(fileURLToPath(new URL("replay.ts", import.meta.url)));
const bundle = await bundleProgram(`import { replay } from ${replay}; console.log(replay().join(" "));`);

it.each(RUNTIMES)(
  "the same seed and inputs produce the same checksums on %s",
  async (runtime) => {
    expect(await runBundle(bundle, runtime)).toBe(expected.join(" "));
  },
  60_000,
);

it("reloads code under qjs", async () => {
  const program = await bundleProgram(`
    import { World, component, field, hotReload } from "godotecs";
    const game = (fields) => hotReload(() => [component("Ship", fields)].flatMap((Ship) => [World.default.create(Ship), Ship]));
    game({ fuel: field.u8(9) });
    const [ship, Ship] = game({ fuel: field.f32(), shield: field.f32(5) });
    console.log(JSON.stringify([World.default.count(), World.default.get(ship, Ship)]));
  `);
  expect(JSON.parse(await runBundle(program, "qjs"))).toEqual([1, { fuel: 9, shield: 5 }]);
}, 60_000);

it.each([1, 2, 4])(
  "produces the same checksums on %i threads",
  async (count) => {
    const program = await bundleProgram(`
    import { configureThreads } from "godotecs";
    import { replay } from ${replay};
    configureThreads({ count: ${count} });
    console.log(replay().join(" "));
  `);
    expect(await runBundle(program)).toBe(expected.join(" "));
  },
  60_000,
);
