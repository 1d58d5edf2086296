// xxHash32's primes and rounds. JSON saves use the standard algorithm; checksums apply its rounds to a world's values.
export const PRIME_1 = 0x9e3779b1 | 0;
export const PRIME_2 = 0x85ebca77 | 0;
const PRIME_3 = 0xc2b2ae3d | 0;

const F32_NAN = 0x7fc00000;
const F32_INFINITY = 0x7f800000;
const F64_NAN_HIGH = 0x7ff80000;

function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function applyRound(hash: number, word: number): number {
  return Math.imul(rotateLeft((hash + Math.imul(word, PRIME_2)) | 0, 13), PRIME_1);
}

function applyAvalanche(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** xxHash32 with seed 0, of a positive multiple of 16 bytes. */
export function xxHash32(words: Int32Array): number {
  const lanes = createSeededLanes(4);
  mixLanes(lanes, 0, words);
  const [a, b, c, d] = lanes;
  return applyAvalanche(
    (rotateLeft(a, 1) + rotateLeft(b, 7) + rotateLeft(c, 12) + rotateLeft(d, 18) + words.byteLength) | 0,
  );
}

export function createSeededLanes(count: number): Int32Array {
  const seeds = [PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1];
  return new Int32Array(count).map((_, lane) => seeds[lane % 4]);
}

/** `words` are distributed round-robin over `lanes`. Runs the rounds of the four lanes starting at `first`. */
export function mixLanes(lanes: Int32Array, first: number, words: Int32Array): void {
  let a = lanes[first];
  let b = lanes[first + 1];
  let c = lanes[first + 2];
  let d = lanes[first + 3];
  // The primes are copied to locals, because V8 reloads a bundle's module-level constants in every round.
  const prime1 = PRIME_1 | 0;
  const prime2 = PRIME_2 | 0;
  for (let i = first, step = lanes.length, end = words.length - 3; i < end; i = (i + step) | 0) {
    a = (a + Math.imul(words[i], prime2)) | 0;
    b = (b + Math.imul(words[(i + 1) | 0], prime2)) | 0;
    c = (c + Math.imul(words[(i + 2) | 0], prime2)) | 0;
    d = (d + Math.imul(words[(i + 3) | 0], prime2)) | 0;
    a = Math.imul((a << 13) | (a >>> 19), prime1);
    b = Math.imul((b << 13) | (b >>> 19), prime1);
    c = Math.imul((c << 13) | (c >>> 19), prime1);
    d = Math.imul((d << 13) | (d >>> 19), prime1);
  }
  lanes[first] = a;
  lanes[first + 1] = b;
  lanes[first + 2] = c;
  lanes[first + 3] = d;
}

const doubleView = new Float64Array(1);
const doubleWords = new Int32Array(doubleView.buffer);

/** NaN bit patterns differ between runtimes and processors, so all of them map to one. */
function canonicalizeNaN(bits: number): number {
  return (bits & 0x7fffffff) > F32_INFINITY ? F32_NAN : bits;
}

/**
 * An incremental hash. The array methods read `count` elements, `step` apart. Two accumulators hide the multiplication
 * latency.
 */
export class Hasher {
  private even = PRIME_1;
  private odd = PRIME_2;

  addWord(addWord: number): void {
    const next = applyRound(this.even, addWord);
    this.even = this.odd;
    this.odd = next;
  }

  addNumber(value: number): void {
    doubleView[0] = value;
    this.addWord(value === value ? doubleWords[0] : 0);
    this.addWord(value === value ? doubleWords[1] : F64_NAN_HIGH);
  }

  addText(addText: string): void {
    this.addWord(addText.length);
    for (let i = 0; i < addText.length; i++) this.addWord(addText.charCodeAt(i));
  }

  addIntegers(view: ArrayLike<number>, first: number, count: number, step: number): void {
    for (let i = 0; i < count; i++) this.addWord(view[first + i * step]);
  }

  addFloats(bits: Int32Array, first: number, count: number, step: number): void {
    let { even, odd } = this;
    for (let index = first, end = first + count * step; index < end; index += step) {
      const next = applyRound(even, canonicalizeNaN(bits[index]));
      even = odd;
      odd = next;
    }
    this.even = even;
    this.odd = odd;
  }

  addDoubles(view: Float64Array, first: number, count: number, step: number): void {
    for (let i = 0; i < count; i++) this.addNumber(view[first + i * step]);
  }

  digest(): number {
    return applyAvalanche(applyRound(applyAvalanche(this.even), this.odd));
  }
}
