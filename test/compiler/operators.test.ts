// Edge cases that random programs rarely reach: each operator on every pair of boundary values.
import { World, component, field, write } from "godotecs";
import { expect, test } from "vitest";
import { compileJobSource } from "../../src/jobs/source.ts";
import { BACKENDS } from "../jobs/support.ts";

const BOUNDARY_VALUES = [
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  7,
  31,
  200,
  -129,
  65_535,
  2 ** 31 - 1,
  -(2 ** 31),
  2 ** 32 - 1,
  1e30,
  Infinity,
  -Infinity,
  NaN,
];
const ARRAYS = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};
const EXPRESSIONS = [
  ...["+", "-", "/", "%", "<", ">=", "===", "&", ">>", ">>>", "<<"].map((operator) => `a ${operator} b`),
  ...["0", "-0", "7", "NaN"].flatMap((limit) => [`Math.max(a, ${limit})`, `Math.min(${limit}, a)`]),
  ...["abs", "sign", "round", "clz32"].map((name) => `Math.${name}(a)`),
  "Math.min(a, b)",
  "Math.max(a, b)",
  "a % 7",
  "(a / 7) | 0",
  "a ? 1 : 2",
];

test.each(Object.keys(ARRAYS))(
  "operators on %s fields match JavaScript's results after rounding or wrapping",
  (kind) => {
    const cast = (value) => ARRAYS[kind].of(value)[0];
    // Integers have no -0, and an f32 result is rounded unless the operator is bitwise.
    const normalizeResult = (value, expression) =>
      kind[0] !== "f" ? value + 0 : kind === "f32" && !/[&|]|>>|<</.test(expression) ? Math.fround(value) : +value;
    const Row = component(`operators.${kind}`, { a: field[kind](), b: field[kind](), out: field.f64() });
    const pairs = BOUNDARY_VALUES.flatMap((a) => BOUNDARY_VALUES.map((b) => ({ a: cast(a), b: cast(b) })));
    const runJob = (body, backend) => {
      const world = new World();
      const entities = pairs.map((pair) => world.create(Row(pair)));
      world.query(write(Row)).run(compileJobSource(`(row) => { const { a, b } = row; ${body}; }`).on(backend));
      const outputs = entities.map((entity) => world.get(entity, Row).out);
      world.dispose();
      return outputs;
    };
    for (const backend of BACKENDS) {
      for (const expression of EXPRESSIONS) {
        const reference = new Function("a", "b", `return ${expression}`);
        const keepsNegativeZero = expression.includes(" / b") || expression.includes("-0");
        const expected = pairs.map(({ a, b }) =>
          keepsNegativeZero && kind !== "f32" ? reference(a, b) : normalizeResult(reference(a, b), expression),
        );
        // An f32 quotient is rounded before it is truncated.
        if (kind !== "f32" || !expression.includes("/ 7"))
          expect(runJob(`row.out = ${expression}`, backend), `${expression} on ${backend}`).toEqual(expected);
      }
      const wrapped = pairs.map(({ a, b }) => (a > b ? cast(a + b) : a));
      expect(runJob("if (a > b) row.a += b; row.out = row.a - (b & 0)", backend)).toEqual(wrapped);
    }
  },
);
