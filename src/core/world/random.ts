import { createArgumentError } from "../errors.ts";
import { hashString } from "../schema/struct.ts";

const GOLDEN_HIGH = 0x9e3779b9 | 0;
const GOLDEN_LOW = 0x7f4a7c15 | 0;
const TWO_POW_32 = 0x100000000;

/**
 * The high 32 bits of the 64-bit product of `a` and `b`, each passed as two halves. The low 32 bits are
 * `Math.imul(aLow, bLow)`.
 */
function multiplyHigh(aHigh: number, aLow: number, bHigh: number, bLow: number): number {
  const a0 = aLow & 0xffff;
  const a1 = aLow >>> 16;
  const b0 = bLow & 0xffff;
  const b1 = bLow >>> 16;
  const middle = (Math.imul(a1, b0) + (Math.imul(a0, b0) >>> 16)) | 0;
  const carry = (Math.imul(a0, b1) + (middle & 0xffff)) >>> 16;
  return (Math.imul(a1, b1) + (middle >>> 16) + carry + Math.imul(aHigh, bLow) + Math.imul(aLow, bHigh)) | 0;
}

/** xorshift64*, with its 64 bits of state in two halves so that no BigInt is needed. */
export class Random {
  /** @internal */
  high = GOLDEN_HIGH;
  /** @internal */
  low = GOLDEN_LOW;

  constructor(seed: number | bigint = 0) {
    if (typeof seed !== "bigint" && !Number.isSafeInteger(seed)) {
      throw createArgumentError("Random", "seed", "an integer or a bigint", seed);
    }
    if (seed !== 0) this.state = BigInt(seed);
  }

  /** The 64 bits of generator state. */
  get state(): bigint {
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }

  set state(state: bigint) {
    this.high = Number(BigInt.asIntN(32, state >> 32n));
    this.low = Number(BigInt.asIntN(32, state));
    this.replaceZeroState();
  }

  /** Returns an integer from 0 to 2³² - 1. */
  nextUint(): number {
    this.xorShiftRight(12);
    this.high ^= (this.high << 25) | (this.low >>> 7);
    this.low ^= this.low << 25;
    this.xorShiftRight(27);
    return multiplyHigh(this.high, this.low, 0x2545f491, 0x4f6cdd1d) >>> 0;
  }

  /** Returns a number in [0, 1). It stays below 1 when stored in an f32. */
  nextFloat(): number {
    return (this.nextUint() >>> 8) / 0x1000000;
  }

  /** Returns a number in [min, max). */
  nextRange(min: number, max: number): number {
    return min + (max - min) * this.nextFloat();
  }

  /** Returns an integer in [min, max). */
  nextInt(min: number, max: number): number {
    return min + Math.floor((max - min) * (this.nextUint() / TWO_POW_32));
  }

  /**
   * Returns an independent generator, determined by this generator's state, `stream` and `tick`. This generator does
   * not advance.
   */
  fork(stream: number | string, tick: number): Random {
    return this.forkInto(new Random(), typeof stream === "string" ? hashString(stream) : stream, tick);
  }

  /** @internal As `fork`, reusing a generator. */
  forkInto(fork: Random, stream: number, tick: number): Random {
    fork.high = this.high;
    fork.low = this.low;
    fork.splitMix(stream);
    fork.splitMix(tick);
    fork.replaceZeroState();
    return fork;
  }

  /** Folds `value` into the state, then takes one step of SplitMix64. */
  private splitMix(value: number): void {
    const low = ((this.low ^ value) >>> 0) + GOLDEN_LOW;
    this.high = ((this.high ^ Math.floor(value / TWO_POW_32)) + GOLDEN_HIGH + (low >= TWO_POW_32 ? 1 : 0)) | 0;
    this.low = low | 0;
    this.xorShiftRight(30);
    this.multiplyState(0xbf58476d | 0, 0x1ce4e5b9);
    this.xorShiftRight(27);
    this.multiplyState(0x94d049bb | 0, 0x133111eb);
    this.xorShiftRight(31);
  }

  private xorShiftRight(bits: number): void {
    this.low ^= (this.low >>> bits) | (this.high << (32 - bits));
    this.high ^= this.high >>> bits;
  }

  private multiplyState(high: number, low: number): void {
    this.high = multiplyHigh(this.high, this.low, high, low);
    this.low = Math.imul(this.low, low);
  }

  /** xorshift never leaves a state of zero. */
  private replaceZeroState(): void {
    if (this.high !== 0 || this.low !== 0) return;
    this.high = GOLDEN_HIGH;
    this.low = GOLDEN_LOW;
  }
}
