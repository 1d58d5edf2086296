// Trigonometry in f32, written in the job subset so that all back ends produce identical bits.
// The polynomial coefficients are the minimax values published with Stephen Moshier's Cephes library.
import { inline } from "../inline.ts";
import { floatToBits, toF64, floatFromBits, markUnlikely, multiplySign } from "./bits.ts";

/** Adding this to a small f32 rounds it to an integer, which is then in the low mantissa bits. */
const ROUNDING_BIAS = 1.5 * 2 ** 23;
const SIGN_BIT = 1 << 31;

/** Reduces `angle` to [-π, π]. 2π is split so that the first product is exact for any f32 below 2^26. */
const wrapAngle = inline((angle: number) => {
  const x = toF64(angle);
  const turns = Math.floor(x * (0.5 / Math.PI) + 0.5);
  const reduced = Math.fround(x - turns * 6.283185303211212 - turns * 3.968374318722162e-9);
  return Math.abs(reduced) > 4 ? 0 : reduced;
});

const computeSmallSinCos = inline((x: number) => {
  const rounded = x * (2 / Math.PI) + ROUNDING_BIAS;
  const quarters = rounded - ROUNDING_BIAS;
  const quadrant = floatToBits(rounded);
  // π/2 is split into three terms. The first two have few enough bits for exact products.
  const r = x - quarters * 1.5703125 - quarters * 4.837512969970703e-4 - quarters * 7.549789948768648e-8;
  const z = r * r;
  const sine = r * (1 + z * (-1.6666654611e-1 + z * (8.3321608736e-3 + z * -1.9515295891e-4)));
  const cosine = 1 + z * (-0.5 + z * (4.166664568298827e-2 + z * (-1.388731625493765e-3 + z * 2.443315711809948e-5)));
  const isEven = (quadrant & 1) === 0;
  return {
    sin: floatFromBits(floatToBits(isEven ? sine : cosine) ^ ((quadrant << 30) & SIGN_BIT)),
    cos: floatFromBits(floatToBits(isEven ? cosine : sine) ^ (((quadrant + 1) << 30) & SIGN_BIT)),
  };
});

export const computeSinCos = inline((x: number) =>
  computeSmallSinCos(markUnlikely(Math.abs(x) > 8192) ? wrapAngle(x) : x),
);
export const computeSinCosF64 = inline((x: number) => computeSmallSinCos(wrapAngle(x)));

/** The angle, from 0 to π/2, of a point with non-negative `x` and `y`. */
const computeFirstQuadrantAngle = inline((y: number, x: number) => {
  const isSteep = y > x;
  const small = isSteep ? x : y;
  const large = isSteep ? y : x;
  const ratio = small === large ? (large === 0 ? 0 : 1) : small / large;
  const isReduced = ratio > 0.41421356;
  const t = isReduced ? (ratio - 1) / (ratio + 1) : ratio;
  const z = t * t;
  const polynomial =
    t + t * z * (-3.33329491539e-1 + z * (1.99777106478e-1 + z * (-1.38776856032e-1 + z * 8.05374449538e-2)));
  const angle = isReduced ? polynomial + Math.PI / 4 : polynomial;
  return isSteep ? Math.PI / 2 - angle : angle;
});

export const atan = inline((x: number) => multiplySign(computeFirstQuadrantAngle(Math.abs(x), Math.fround(1)), x));

export const atan2 = inline((y: number, x: number) => {
  const angle = computeFirstQuadrantAngle(Math.abs(y), Math.abs(x));
  return multiplySign(floatToBits(x) < 0 ? Math.PI - angle : angle, y);
});

/** asin(s) for `s` <= 0.5, where `z` is s². */
const computeSmallAsin = inline(
  (s: number, z: number) =>
    s +
    s *
      z *
      (1.6666752422e-1 + z * (7.4953002686e-2 + z * (4.5470025998e-2 + z * (2.4181311049e-2 + z * 4.2163199048e-2)))),
);

/** For a > 0.5, asin(a) is π/2 - 2 asin(sqrt((1 - a) / 2)). */
const reduceAsin = inline((x: number) => {
  const a = Math.abs(x);
  const isReduced = a > 0.5;
  const z = isReduced ? 0.5 * (1 - a) : a * a;
  return { isReduced, reducedAngle: computeSmallAsin(isReduced ? Math.sqrt(z) : a, z) };
});

export const asin = inline((x: number) => {
  const { isReduced, reducedAngle } = reduceAsin(x);
  return multiplySign(isReduced ? Math.PI / 2 - 2 * reducedAngle : reducedAngle, x);
});

export const acos = inline((x: number) => {
  const { isReduced, reducedAngle } = reduceAsin(x);
  return isReduced
    ? x < 0
      ? Math.PI - 2 * reducedAngle
      : 2 * reducedAngle
    : Math.PI / 2 - multiplySign(reducedAngle, x);
});
