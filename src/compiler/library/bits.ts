import { inline } from "../inline.ts";
import { defineIntrinsic } from "../intrinsics.ts";

type Conversion = (x: number) => number;

/** Converts `x` to f64, which promotes all arithmetic on it to f64. */
export const toF64 = defineIntrinsic<Conversion>("toF64", "the number itself");

/** Types an f64 that was loaded from memory as an entity handle. */
export const asEntity = defineIntrinsic<Conversion>("asEntity", "the handle itself");

/** A branch hint: the condition of a `?:` is usually false, so its first arm is compiled as a branch. */
export const markUnlikely = defineIntrinsic<(condition: boolean) => boolean>("markUnlikely", "the condition itself");

/** NaN bit patterns differ between back ends, so they must not affect a caller's result. */
export const floatToBits = defineIntrinsic<Conversion>("floatToBits", "a DataView");
export const floatFromBits = defineIntrinsic<Conversion>("floatFromBits", "a DataView");

/** Returns `x`, negated if `sign` is negative or -0. */
export const multiplySign = inline((x: number, sign: number) =>
  floatFromBits(floatToBits(x) ^ (floatToBits(sign) & (1 << 31))),
);
