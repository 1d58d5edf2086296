import { inline } from "../inline.ts";

/** Limits `x` to the range from `low` to `high`. */
export const clamp = inline((x: number, low: number, high: number) => (x < low ? low : x > high ? high : x));

/** Interpolates linearly: returns `from` at `weight` 0 and `to` at 1. */
export const lerp = inline((from: number, to: number, weight: number) => from + (to - from) * weight);

/** Moves `from` towards `to` by at most `step`, without overshooting. */
export const moveToward = inline((from: number, to: number, step: number) => from + clamp(to - from, -step, step));

/** Returns 0 at `from` and 1 at `to`, with Hermite interpolation in between. */
export const smoothstep = inline((from: number, to: number, x: number) => {
  const t = clamp((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
});
