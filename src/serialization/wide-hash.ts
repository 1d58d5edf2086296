// The integrity hash of a binary save: xxHash32 rounds on 32 lanes instead of 4, so that they vectorize.
import { assembleModule } from "../compiler/backend/generate.ts";
import { PRIME_1, PRIME_2, mixLanes, createSeededLanes, xxHash32 } from "../core/storage/hash.ts";
import { PAGE_BYTES, memory } from "../core/storage/arena.ts";

const LANES = 32;
/** Small enough to stay in the cache while it is read. */
const BLOCK_WORDS = PAGE_BYTES / 16;
/** Below this word count, scalar hashing is faster than assembling the SIMD module. */
const MIN_SIMD_WORDS = 1 << 18;

type MixFunction = (lanes: Int32Array, block: Int32Array) => void;

/** `words.byteLength` must be a multiple of 16. */
export function computeWideHash(words: Int32Array): number {
  const alignedLength = words.length - (words.length % LANES);
  const lanes = createSeededLanes(LANES);
  const mix = memory && alignedLength >= MIN_SIMD_WORDS ? (mixWithSimd ??= assembleMix()) : mixScalar;
  for (let offset = 0; offset < alignedLength; offset += BLOCK_WORDS)
    mix(lanes, words.subarray(offset, Math.min(alignedLength, offset + BLOCK_WORDS)));
  return xxHash32(Int32Array.from([...lanes, ...words.subarray(alignedLength)]));
}

function mixScalar(lanes: Int32Array, block: Int32Array): void {
  for (let first = 0; first < LANES; first += 4) mixLanes(lanes, first, block);
}

let mixWithSimd: MixFunction | undefined;

/** The module has its own memory, which contains the lanes followed by one block. */
function assembleMix(): MixFunction {
  const generatePerVector = (code: (name: string, offset: number) => string): string =>
    Array.from({ length: LANES / 4 }, (_, i) => code(`$lanes${i}`, i * 16)).join("\n");
  const generateRound = (name: string, offset: number): string => `
    local.get $at v128.load offset=${offset + LANES * 4} local.get $two i32x4.mul local.get ${name} i32x4.add
    local.tee ${name} i32.const 13 i32x4.shl local.get ${name} i32.const 19 i32x4.shr_u v128.or
    local.get $one i32x4.mul local.set ${name}`;
  const module = assembleModule(`(module (memory (export "memory") 1 1)
    (func (export "mix") (param $bytes i32) (param $prime1 i32) (param $prime2 i32)
      (local $at i32) (local $one v128) (local $two v128) ${generatePerVector((name) => `(local ${name} v128)`)}
      (local.set $one (i32x4.splat (local.get $prime1)))
      (local.set $two (i32x4.splat (local.get $prime2)))
      ${generatePerVector((name, offset) => `(local.set ${name} (v128.load (i32.const ${offset})))`)}
      (loop $stripes ${generatePerVector(generateRound)}
        (br_if $stripes (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const ${LANES * 4}))) (local.get $bytes))))
      ${generatePerVector((name, offset) => `(v128.store (i32.const ${offset}) (local.get ${name}))`)}))`);
  const { exports } = new WebAssembly.Instance(module);
  const mix = exports.mix as (bytes: number, prime1: number, prime2: number) => void;
  const { buffer } = exports.memory as WebAssembly.Memory;
  const [moduleLanes, moduleBlock] = [new Int32Array(buffer, 0, LANES), new Int32Array(buffer, LANES * 4)];
  return (lanes, block) => {
    moduleLanes.set(lanes);
    moduleBlock.set(block);
    mix(block.byteLength, PRIME_1, PRIME_2);
    lanes.set(moduleLanes);
  };
}
