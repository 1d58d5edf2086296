export const DELTA = 1 / 64;
export const VELOCITY = { x: 1, y: 2, z: -4 };

export interface Vector {
  x: number;
  y: number;
  z: number;
}

/** What a contender reports: how many positions there are, and the sum of each axis. */
export function sumPositions(positions: Iterable<Vector>): number[] {
  const sums = [0, 0, 0, 0];
  for (const { x, y, z } of positions) [1, x, y, z].forEach((value, index) => (sums[index] += value));
  return sums;
}
