// The only operator that reads memory: it tests a contiguous range of points against a sphere. Each row has a different
// range, so it is vectorized across points; vectorizing across rows would need scalar loads.
// Coordinates are quantized to wrapping 16-bit integers, so the test has false positives but no false negatives.
// Operands: the address of the first x, the point count, the byte stride between the x, y and z planes, and the
// centre's x, y and z. The result has one bit per candidate point.

/** The maximum point count of one test. A test always reads this many points. */
export const NEAR_WINDOW = 32;
/** Chosen so that the square of three radii, the maximum distance within neighbouring cells, fits in 16 bits. */
export const STEPS_PER_RADIUS = 64;
/** The squared radius plus a margin: quantization changes each axis by less than one step. */
const MAX_DISTANCE_SQUARED = Math.floor((STEPS_PER_RADIUS + Math.sqrt(3)) ** 2);

export const NEAR_BITS_JS = `function nearBits(i16, address, count, plane, x, y, z) {
let bits = 0;
for (let i = 0, index = address >> 1, step = plane >> 1; i < count; i++, index++) {
const dx = (i16[index] - x) | 0, dy = (i16[index + step] - y) | 0, dz = (i16[index + step + step] - z) | 0;
bits |= +((imul(dx, dx) & 65535) + (imul(dy, dy) & 65535) + (imul(dz, dz) & 65535) <= ${MAX_DISTANCE_SQUARED}) << i;
}
return bits;
}`;

const AXES = ["x", "y", "z"];
const getLocal = (name: string): string => `(local.get $${name})`;

/**
 * Tests eight points from index `first`. The bias sets the sign bit of a squared distance above `MAX_DISTANCE_SQUARED`.
 */
function generateEightPointTest(first: number): string {
  return AXES.reduce((sum, axis) => {
    const offset = `(i16x8.sub (v128.load offset=${first * 2} ${getLocal(`${axis}Address`)}) ${getLocal(`${axis}Center`)})`;
    return `(i16x8.add_sat_u ${sum} (i16x8.mul (local.tee $offset ${offset}) ${getLocal("offset")}))`;
  }, getLocal("bias"));
}

function generateRowTest(row: number): string[] {
  const extractLane = (name: string): string => `(i32x4.extract_lane ${row} ${getLocal(name)})`;
  const broadcastLane = (name: string): string =>
    `(i8x16.shuffle ${`${row * 4} ${row * 4 + 1} `.repeat(8)}${getLocal(name)} ${getLocal(name)})`;
  const [low, high] = [0, 16].map(
    (first) =>
      `(i8x16.bitmask (i8x16.narrow_i16x8_s ${generateEightPointTest(first)} ${generateEightPointTest(first + 8)}))`,
  );
  const candidateMask = `(i32.xor (i32.or ${low} (i32.shl ${high} (i32.const 16))) (i32.const -1))`;
  const countMask = `(i32.shr_u (i32.const -1) (i32.sub (i32.const ${NEAR_WINDOW}) ${getLocal("length")}))`;
  return [
    `(if (local.tee $length ${extractLane("count")}) (then`,
    ...AXES.map((name) => `(local.set $${name}Center ${broadcastLane(name)})`),
    `(local.set $yAddress (i32.add (local.tee $xAddress ${extractLane("address")}) ${getLocal("step")}))`,
    `(local.set $zAddress (i32.add ${getLocal("yAddress")} ${getLocal("step")}))`,
    `(local.set $result (i32x4.replace_lane ${row} ${getLocal("result")} (i32.and ${candidateMask} ${countMask})))`,
    "))",
  ];
}

export function generateNearBitsWat(): string[] {
  const declareLocals = (kind: string, type: string, names: string): string =>
    names.replace(/\w+/g, (name) => `(${kind} $${name} ${type})`);
  return [
    `(func $nearBits ${declareLocals("param", "v128", "address count plane x y z")} (result v128)`,
    declareLocals("local", "v128", "xCenter yCenter zCenter bias offset result"),
    declareLocals("local", "i32", "xAddress yAddress zAddress step length"),
    `(local.set $step (i32x4.extract_lane 0 ${getLocal("plane")}))`,
    `(local.set $bias (i16x8.splat (i32.const ${2 ** 15 - 1 - MAX_DISTANCE_SQUARED})))`,
    ...[0, 1, 2, 3].flatMap(generateRowTest),
    `${getLocal("result")})`,
  ];
}
