// Exponentials and logarithms, written in the job subset so that all back ends produce identical bits.
// exp and log compute in f32 with the Cephes library's coefficients. The others use Taylor series in f64.
import { inline } from "../inline.ts";
import { floatToBits, toF64, floatFromBits, multiplySign } from "./bits.ts";

/** Adding this to a small f32 rounds it to an integer, which is then in the low mantissa bits. */
const ROUNDING_BIAS = 1.5 * 2 ** 23;
const ROUNDING_BIAS_BITS = 0x4b400000;
const LN2_HIGH = 0.693359375;
const LN2_LOW = Math.LN2 - LN2_HIGH;

/** Multiplies `x` by 2^n in two steps, because `n` may exceed the f32 exponent range. */
const scaleByPowerOfTwo = inline((x: number, n: number) => {
  const half = n >> 1;
  return x * floatFromBits((half + 127) << 23) * floatFromBits((n - half + 127) << 23);
});

export const exp = inline((input: number) => {
  const x = Math.min(Math.max(input, -105), 89);
  const rounded = x * Math.LOG2E + ROUNDING_BIAS;
  const n = rounded - ROUNDING_BIAS;
  const r = x - n * LN2_HIGH - n * LN2_LOW;
  const tail = 4.1665795894e-2 + r * (8.3334519073e-3 + r * (1.3981999507e-3 + r * 1.98756915e-4));
  const polynomial = 1 + (r + r * r * (5.0000001201e-1 + r * (1.6666665459e-1 + r * tail)));
  return scaleByPowerOfTwo(polynomial, (floatToBits(rounded) - ROUNDING_BIAS_BITS) | 0);
});

/** Decomposes a positive, finite f32 into mantissa * 2^exponent, with the mantissa between √½ and √2. */
const decomposeFloat = inline((x: number) => {
  const isSubnormal = x < 2 ** -126;
  const bits = floatToBits(isSubnormal ? x * 2 ** 23 : x);
  const exponent = ((bits - 0x3f3504f3) | 0) >> 23;
  return { mantissa: floatFromBits(bits - (exponent << 23)), exponent: exponent - (isSubnormal ? 23 : 0) };
});

/**
 * Returns `result` if `x` is positive and finite, and otherwise the logarithm's special value: Infinity, -Infinity or
 * NaN.
 */
const handleLogSpecialCases = inline((x: number, result: number) =>
  x > 0 ? (x < Infinity ? result : x) : x === 0 ? -Infinity : NaN,
);

export const log = inline((x: number) => {
  const { mantissa, exponent } = decomposeFloat(x);
  const e = Math.fround(exponent);
  const f = mantissa - 1;
  const z = f * f;
  const tail =
    1.4249322787e-1 + f * (-1.2420140846e-1 + f * (1.167699874e-1 + f * (-1.151461031e-1 + f * 7.0376836292e-2)));
  const series = 3.3333331174e-1 + f * (-2.4999993993e-1 + f * (2.0000714765e-1 + f * (-1.6668057665e-1 + f * tail)));
  return handleLogSpecialCases(x, f + (f * z * series + e * LN2_LOW - 0.5 * z) + e * LN2_HIGH);
});

/** ln((1 + s) / (1 - s)) for an f64 s below 0.18. */
const computeLogRatio = inline((s: number) => {
  const z = s * s;
  return s * (2 + z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9 + z * (2 / 11))))));
});

/** The base-2 logarithm of an f32, as an f64 accurate to about 11 digits. */
const computeLog2F64 = inline((x: number) => {
  const { mantissa, exponent } = decomposeFloat(x);
  const m = toF64(mantissa);
  return handleLogSpecialCases(x, exponent + computeLogRatio((m - 1) / (m + 1)) * Math.LOG2E);
});

/** e^r - 1 for an f64 r within ±0.35. */
const computeSmallExpm1 = inline(
  (r: number) =>
    r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r / 40320))))))),
);

/** 2^power in f64. `power` is clamped to slightly beyond the f32 exponent range. */
const computeExp2F64 = inline((power: number) => {
  const x = Math.min(Math.max(power, -160), 160);
  const rounded = Math.fround(x) + ROUNDING_BIAS;
  return scaleByPowerOfTwo(
    1 + computeSmallExpm1((x - (rounded - ROUNDING_BIAS)) * Math.LN2),
    (floatToBits(rounded) - ROUNDING_BIAS_BITS) | 0,
  );
});

const computeExpm1F64 = inline((x: number) =>
  Math.abs(x) < 0.34 ? computeSmallExpm1(x) : computeExp2F64(x * Math.LOG2E) - 1,
);

/** ln(1 + x) for an f64. Away from zero, a first-order term corrects the rounding of 1 + x to f32. */
const computeLog1pF64 = inline((x: number) => {
  const sum = Math.fround(1 + x);
  const correction = sum > 0 && sum < Infinity ? (1 + x - sum) / sum : 0;
  return Math.abs(x) < 0.25 ? computeLogRatio(x / (2 + x)) : computeLog2F64(sum) * Math.LN2 + correction;
});

export const log2 = inline((x: number) => Math.fround(computeLog2F64(x)));
export const log10 = inline((x: number) => Math.fround(computeLog2F64(x) * (Math.LN2 / Math.LN10)));
export const log1p = inline((x: number) => Math.fround(computeLog1pF64(toF64(x))));
export const expm1 = inline((x: number) => Math.fround(computeExpm1F64(toF64(x))));

export const pow = inline((x: number, y: number) => {
  const magnitude = Math.fround(computeExp2F64(computeLog2F64(Math.abs(x)) * y));
  const isInteger = Math.trunc(y) === y;
  const isOdd = isInteger && Math.trunc(y * 0.5) !== y * 0.5;
  const signed = isOdd ? multiplySign(magnitude, x) : magnitude;
  return y === 0 ? 1 : !isInteger && x < 0 && x > -Infinity ? NaN : signed;
});

export const cbrt = inline((x: number) => {
  const a = Math.abs(x);
  return a > 0 && a < Infinity ? multiplySign(Math.fround(computeExp2F64(computeLog2F64(a) / 3)), x) : x;
});

export const sinh = inline((x: number) => {
  const e = computeExpm1F64(toF64(Math.abs(x)));
  return multiplySign(Math.fround(0.5 * (e + e / (e + 1))), x);
});

export const cosh = inline((x: number) => {
  const e = computeExp2F64(toF64(Math.abs(x)) * Math.LOG2E);
  return Math.fround(0.5 * (e + 1 / e));
});

export const tanh = inline((x: number) => {
  const e = computeExpm1F64(2 * toF64(Math.abs(x)));
  return multiplySign(Math.fround(e / (e + 2)), x);
});

/** ln(2a) without intermediate overflow: the asymptote of asinh and acosh for large `a`. */
const computeLogTwice = inline((a: number) => (computeLog2F64(a) + 1) * Math.LN2);

export const asinh = inline((x: number) => {
  const a = toF64(Math.abs(x));
  const result = a > 1e6 ? computeLogTwice(Math.abs(x)) : computeLog1pF64(a + (a * a) / (1 + Math.sqrt(1 + a * a)));
  return multiplySign(Math.fround(result), x);
});

export const acosh = inline((x: number) => {
  const excess = toF64(x) - 1;
  return x >= 1
    ? Math.fround(x > 1e6 ? computeLogTwice(x) : computeLog1pF64(excess + Math.sqrt(excess * (excess + 2))))
    : NaN;
});

export const atanh = inline((x: number) => {
  const a = toF64(Math.abs(x));
  return multiplySign(Math.fround(0.5 * computeLog1pF64((2 * a) / (1 - a))), x);
});

/**
 * JavaScript's exact `%` on two f64. With `isF32`, both were promoted from f32, so the fast path is exact over a wider
 * range.
 */
export const computeRemainder = inline((x: number, y: number, isF32: boolean) => {
  const a = Math.abs(x);
  const b = Math.abs(y);
  const quotient = Math.trunc(a / b);
  let result = a < b ? a : a - quotient * b;
  const isExact = isF32 ? quotient < 2 ** 29 : a < b || (a < 2 ** 53 && Math.trunc(b) === b);
  if (!isExact && a < Infinity && b > 0) {
    // Long division in base two: every subtraction is exact.
    let step = b;
    result = a;
    while (step * 2 <= result) step *= 2;
    while (result >= b) {
      if (result >= step) result -= step;
      step *= 0.5;
    }
  }
  return x < 0 ? -result : x === 0 && b > 0 ? x : result;
});

/** `base ** exponent` on two f64. An integer exponent uses repeated squaring, which is exact up to 2^53. */
export const computeIntegerPower = inline((base: number, exponent: number) => {
  if (Math.trunc(exponent) !== exponent || Math.abs(exponent) >= 2 ** 32)
    return toF64(pow(Math.fround(base), Math.fround(exponent)));
  let result = toF64(1);
  for (let remainingBits = Math.abs(exponent) >>> 0, square = base; remainingBits > 0; remainingBits >>>= 1) {
    if (remainingBits & 1) result *= square;
    square *= square;
  }
  return exponent < 0 ? 1 / result : result;
});
