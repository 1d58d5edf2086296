import { Random, World, component, field, write } from "godotecs";
import { expect, test } from "vitest";
import { compileJobSource } from "../../src/jobs/source.ts";

const Sample = component("math.Sample", { x: field.f32(), y: field.f32(), wide: field.f64(), out: field.f32() });
const SAMPLE_COUNT = Number(process.env.GODOTECS_SAMPLES ?? 20_000);
const SPECIAL_VALUES = [
  0,
  -0,
  1,
  -1,
  2,
  -2,
  0.5,
  -0.5,
  3,
  -3,
  8,
  1000,
  Infinity,
  -Infinity,
  NaN,
  1e-45,
  3.4e38,
  -3.4e38,
];

function evaluateInJob(expression, inputs) {
  const world = new World();
  world.createMany(inputs.length, Sample);
  const query = world.query(write(Sample));
  let row = 0;
  query.forEach((s) => {
    [s.x, s.y = 0] = inputs[row];
    s.wide = inputs[row++][0];
  });
  const job = compileJobSource(`(s) => { s.out = ${expression}; }`);
  const [simd, js] = ["wasm-simd", "js"].map((backend) => {
    query.run(job.on(backend));
    return query.archetypes[0].chunks.flatMap((chunk) => [...chunk.read(Sample).out]);
  });
  world.dispose();
  expect(js.findIndex((value, index) => !Object.is(value, simd[index]))).toBe(-1);
  return simd;
}

const rng = new Random(5);
const createUniformSampler = (low, high) => () => Math.fround(rng.nextRange(low, high));
const samplePositive = () => Math.fround(2 ** rng.nextRange(-149, 128));
const sampleSigned = () => (rng.nextUint() & 1 ? samplePositive() : -samplePositive());

/** Returns the error of `actual` in units in the last place of `exact`. */
function measureUlpError(actual, exact) {
  if (Object.is(actual, Math.fround(exact))) return 0;
  return Math.abs(actual - exact) / 2 ** Math.max(-149, Math.floor(Math.log2(Math.abs(exact))) - 23);
}

const measureAbsoluteError = (actual, exact) => Math.abs(actual - exact);

// docs/guide/jobs.md states these bounds.
const ERROR_BOUNDS = [
  ["sin", measureUlpError, 2, createUniformSampler(-Math.PI, Math.PI)],
  ["cos", measureUlpError, 2, createUniformSampler(-Math.PI, Math.PI)],
  ["tan", measureUlpError, 4, createUniformSampler(-Math.PI, Math.PI)],
  ["sin", measureAbsoluteError, 2e-7, createUniformSampler(-9000, 9000), createUniformSampler(-1e8, 1e8)],
  ["cos", measureAbsoluteError, 2e-7, createUniformSampler(-9000, 9000), createUniformSampler(-1e8, 1e8)],
  ["asin", measureUlpError, 3, createUniformSampler(-1, 1)],
  ["acos", measureUlpError, 3, createUniformSampler(-1, 1)],
  ["atan", measureUlpError, 3, createUniformSampler(-4, 4), sampleSigned],
  ["atan2", measureUlpError, 4, createUniformSampler(-4, 4), sampleSigned],
  ["exp", measureUlpError, 1.1, createUniformSampler(-104, 88.7), createUniformSampler(-1, 1)],
  ["log", measureUlpError, 1.1, samplePositive, createUniformSampler(0.5, 2)],
  ["pow", measureUlpError, 1, createUniformSampler(0, 12), createUniformSampler(0.99, 1.01)],
  ...["log2", "log10", "cbrt"].map((name) => [name, measureUlpError, 1, samplePositive, createUniformSampler(0.5, 2)]),
  ...["expm1", "log1p", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"].map((name) => [
    name,
    measureUlpError,
    1,
    createUniformSampler(-3, 3),
    sampleSigned,
  ]),
];
const formatCall = (name) => `Math.${name}(${Math[name].length === 2 ? "s.x, s.y" : "s.x"})`;

test.each(ERROR_BOUNDS)("Math.%s stays within its stated error (%#)", (name, measure, bound, ...samplers) => {
  const inputs = Array.from({ length: SAMPLE_COUNT }, (_, i) => [0, 1].map(samplers[i % samplers.length]));
  const errors = evaluateInJob(formatCall(name), inputs).map((actual, i) => measure(actual, Math[name](...inputs[i])));
  const maxError = errors.reduce((x, y) => Math.max(x, y));
  if (process.env.GODOTECS_SAMPLES) console.log(name, measure.name, maxError);
  expect(maxError).toBeLessThanOrEqual(bound);
});

test.each([...new Set(ERROR_BOUNDS.map(([name]) => name))])(
  "Math.%s treats zeros, infinities and NaN as JavaScript does",
  (name) => {
    const inputs = SPECIAL_VALUES.flatMap((x) => SPECIAL_VALUES.map((y) => [Math.fround(x), Math.fround(y)]));
    evaluateInJob(formatCall(name), inputs).forEach((actual, i) => {
      const exact = Math.fround(Math[name](...inputs[i]));
      if (exact === 0 || !Number.isFinite(exact)) expect(actual, `${name}(${inputs[i]})`).toBe(exact);
      else expect(Number.isFinite(actual), `${name}(${inputs[i]})`).toBe(true);
    });
  },
);

test("exactly representable results are exact", () => {
  expect(evaluateInJob("Math.cos(s.x) + Math.exp(s.x)", [[0]])).toEqual([2]);
  expect(evaluateInJob("Math.log2(s.x)", [[1024], [0.125]])).toEqual([10, -3]);
  expect(evaluateInJob("Math.log10(s.x)", [[1000]])).toEqual([3]);
  expect(
    evaluateInJob("s.x ** s.y", [
      [2, 10],
      [-3, 3],
      [10, 7],
      [9, 0.5],
    ]),
  ).toEqual([1024, -27, 1e7, 3]);
  expect(evaluateInJob("Math.cbrt(s.x)", [[-27]])).toEqual([-3]);
  expect(evaluateInJob("Math.hypot(s.x, s.y)", [[3, 4]])).toEqual([5]);
});

test("an f64 angle keeps its precision", () => {
  const angle = 86_400 * 30 + 0.123456789;
  expect(evaluateInJob("Math.sin(s.wide)", [[angle]])[0]).toBeCloseTo(Math.sin(angle), 6);
});
