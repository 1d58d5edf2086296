export const RADIUS = 2;
const NEIGHBOURS = 10;

export interface FlockParams {
  count: number;
  /** The side of the cube that holds the boids. */
  side: number;
  threads?: number;
}

export interface Boid {
  pos: number[];
  velocity: number[];
}

export const computeSide = (count: number): number => Math.cbrt((count / NEIGHBOURS) * (4 / 3) * Math.PI * RADIUS ** 3);

/** A hash, in [0, 1). grid.gd has the same. */
function hashToUnit(n: number): number {
  for (let round = 0; round < 2; round++) n = Math.imul(n ^ (n >>> 16), 0x45d9f3b) >>> 0;
  return ((n ^ (n >>> 16)) >>> 0) / 2 ** 32;
}

export function createBoid(i: number, side: number): Boid {
  const createVector = (first: number, scale: number): number[] =>
    [0, 1, 2].map((axis) => Math.fround(hashToUnit(i * 6 + first + axis) * scale));
  return { pos: createVector(0, side), velocity: createVector(3, 1) };
}
