// What every contender stores for entity i: a position and a velocity, each different from its neighbours'.
import assert from "node:assert/strict";
import type { CountParams } from "../../cases.ts";

export const SIZES = [100_000, 1_000_000];

export const getPosition = (i: number) => ({ x: i, y: i % 100, z: -i });
export const getVelocity = (i: number) => ({ x: i % 7, y: i % 11, z: i % 13 });

/** A contender's result is its count of entities, and the sum of position x and velocity z over them. */
export function checkPopulation([entities, sum]: number[], { count }: CountParams): void {
  let expected = 0;
  for (let i = 0; i < count; i++) expected += getPosition(i).x + getVelocity(i).z;
  assert.deepEqual([entities, sum], [count, expected]);
}
