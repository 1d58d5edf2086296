import { World, component, field, write } from "godotecs";
import { expect, test } from "vitest";
import { compileJobSource } from "../../src/jobs/source.ts";
import { describeEachBackend } from "./support.ts";

const ARRAYS = { i8: Int8Array, u8: Uint8Array, i16: Int16Array, u16: Uint16Array, i32: Int32Array, u32: Uint32Array };
const INTEGERS = [0, 3, -1, 127, 65535, 2 ** 24 + 1, 123456789, -(2 ** 31) + 1];
const FLOATS = [0, 1, -1, 0.5, 0.9999, -1e-6, 3, 2 ** 24].map(Math.fround);
const Row = component("integers.Row", {
  ...Object.fromEntries(Object.keys(ARRAYS).map((kind) => [kind, field[kind]()])),
  f: field.f32(),
});

describeEachBackend((run) => {
  function expectJavaScriptResult(body, floats = FLOATS) {
    const world = new World();
    const rows = INTEGERS.flatMap((n) =>
      floats.map((f) => ({
        f,
        ...Object.fromEntries(Object.entries(ARRAYS).map(([kind, type]) => [kind, type.of(n)[0]])),
      })),
    );
    const entities = rows.map((row) => world.create(Row(row)));
    const source = `(r, k) => { ${body} }`;
    run(world.query(write(Row)), compileJobSource(source), 987654321);
    const reference = new Function(`return ${source}`)();
    for (const row of rows) {
      reference(row, 987654321);
      for (const [kind, type] of Object.entries(ARRAYS)) row[kind] = type.of(row[kind])[0];
      row.f = Math.fround(row.f);
    }
    expect(entities.map((entity) => world.get(entity, Row))).toEqual(rows);
    world.dispose();
  }

  test.each(["+", "-", "*", "/", "%"])(
    "%s of an integer field and a float matches JavaScript's result at every width",
    (operator) => {
      expectJavaScriptResult(
        Object.keys(ARRAYS)
          .map((kind) => `r.${kind} ${operator}= r.f;`)
          .join(""),
      );
      expectJavaScriptResult(
        Object.keys(ARRAYS)
          .map((kind) => `r.${kind} = r.f ${operator} r.${kind};`)
          .join(""),
      );
    },
  );

  test.each([
    "r.i32 = Math.max(r.i32, r.f); r.u32 = Math.floor(r.u32 * r.f)",
    "r.i32 = r.f > 0 ? r.i32 : r.f",
    "let n = r.i32; n += r.f; n -= r.f; r.i32 = n",
    "let n = r.i32 / 2; if (r.f > 0) n = r.f; r.i32 = n * 2",
    "r.i32 = r.i32 / 1 + r.f + r.f",
    "r.u8 = r.i32 > r.f ? 1 : 0",
    "r.f = r.i32 - r.f",
    "r.i32 = k + r.f; r.u32 = 123456789 + r.f",
    "r.u32 = 3 ** (r.u8 & 31)",
  ])("%s loses no precision", (body) => expectJavaScriptResult(body));

  test("an integer to the power of a float that is an integer is exact", () => {
    expectJavaScriptResult("r.i32 **= r.f; r.u32 **= r.f;", [0, 1]);
  });

  test("Math.hypot neither overflows nor underflows", () => {
    const world = new World();
    const inputs = [2 ** 100, 2 ** -100, 2 ** -140, 0, 1, Infinity];
    const entities = inputs.map((f) => world.create(Row({ f })));
    run(world.query(write(Row)), compileJobSource("(r) => { r.f = Math.hypot(r.f * 3, r.f * -4); }"));
    expect(entities.map((entity) => world.get(entity, Row).f)).toEqual(inputs.map((f) => f * 5));
  });
});
