import assert from "node:assert/strict";
import { RADIUS, type Boid, type FlockParams, createBoid, computeSide } from "./flock.ts";
import { formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const createCase = (count: number) => ({
  name: formatCount(count),
  params: { count, side: computeSide(count) },
  items: count,
});

/** How boid `i` should steer, by brute force. */
function computeSteering(boids: Boid[], i: number): number[] {
  const boid = boids[i];
  const near = boids.filter(({ pos }, j) => j !== i && Math.hypot(...pos.map((v, a) => v - boid.pos[a])) <= RADIUS);
  if (near.length === 0) return [0, 0, 0];
  return [0, 1, 2].map((axis) =>
    near.reduce((sum, { pos, velocity }) => {
      const offset = pos.map((v, a) => v - boid.pos[a]);
      const apart = -offset[axis] / Math.hypot(...offset) ** 2;
      return sum + apart + (offset[axis] + velocity[axis] - boid.velocity[axis]) / near.length;
    }, 0),
  );
}

export default {
  title: "Flocking, in Godot",
  description:
    "Each boid finds its neighbours, about ten, and steers by separation, cohesion and alignment, in 3D. " +
    "Every run builds its index anew. The density is the same at each size. " +
    "GDScript sorts packed arrays into a grid and handles each pair once.",
  order: 23,
  cases: [20_000, 200_000].map(createCase),
  contenders: [
    { name: "GodotECS", file: "godotecs.ts", godot: true },
    { name: "GodotECS, one thread", file: "godotecs.ts", godot: true, params: { threads: 1 } },
    { name: "GDScript, grid", file: "grid.gd" },
  ],
  targets: [{ subject: "GodotECS", baseline: "GDScript, grid", minSpeedup: 30 }],
  // The result is the steering of 20 boids.
  check(result, { count, side }) {
    const boids = Array.from({ length: count }, (_, i) => createBoid(i, side));
    const expected = Array.from({ length: 20 }, (_, i) => computeSteering(boids, (i * count) / 20)).flat();
    assert.equal(result.length, expected.length);
    expected.forEach((value, index) =>
      assert.ok(Math.abs(result[index] - value) < 2e-3, `${result[index]} is not ${value}`),
    );
  },
} satisfies Suite<FlockParams, number[]>;
