// Finds close pairs leaf against leaf, which avoids one search per point.
import { EcsError } from "../../core/errors.ts";
import { clampToNonNegative } from "./probes.ts";
import type { Probe } from "./kd-tree.ts";

/** The limit on the matches of one search. The number of pairs in a dense cluster is quadratic in its size. */
const MAX_MATCHES = 2 ** 23;

export function validateMatchCount(count: number): void {
  if (count > MAX_MATCHES)
    throw new EcsError(
      "E342",
      `Spatial search: the result exceeds the limit of ${MAX_MATCHES} matches. Use a smaller radius, or forEachNear in a job.`,
    );
}

export class LeafCollector implements Probe {
  readonly limit = 0;
  readonly leaves: [points: Float32Array, from: number, to: number][] = [];

  computeLowerBound(): number {
    return 0;
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    this.leaves.push([points, start, end]);
  }
}

/** Pairs the points of one leaf with the points that follow them in the tree. */
export class PairProbe implements Probe {
  readonly limit: number;
  /** Two rows per pair, the lower first. */
  readonly rows: number[] = [];
  private readonly box = new Float64Array(6);
  private start = 0;
  private end = 0;

  constructor(radius: number) {
    this.limit = radius * radius;
  }

  setLeaf(points: Float32Array, start: number, end: number): this {
    const box = this.box.fill(Infinity, 0, 3).fill(-Infinity, 3);
    this.start = start;
    this.end = end;
    for (let offset = start; offset < end; offset += 4) {
      for (let axis = 0; axis < 3; axis++) {
        box[axis] = Math.min(box[axis], points[offset + axis]);
        box[axis + 3] = Math.max(box[axis + 3], points[offset + axis]);
      }
    }
    return this;
  }

  computeLowerBound(boxes: Float32Array, offset: number): number {
    return this.computeDistanceSquared(boxes, offset, offset + 3);
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    if (start < this.start) return;
    const { limit, rows } = this;
    for (let otherOffset = start; otherOffset < end; otherOffset += 4) {
      if (this.computeDistanceSquared(points, otherOffset, otherOffset) > limit) continue;
      for (
        let leafOffset = this.start, leafEnd = Math.min(this.end, otherOffset);
        leafOffset < leafEnd;
        leafOffset += 4
      ) {
        const x = points[leafOffset] - points[otherOffset];
        const y = points[leafOffset + 1] - points[otherOffset + 1];
        const z = points[leafOffset + 2] - points[otherOffset + 2];
        if (x * x + y * y + z * z > limit) continue;
        const [a, b] = [points[leafOffset + 3] | 0, points[otherOffset + 3] | 0];
        rows.push(Math.min(a, b), Math.max(a, b));
      }
    }
    validateMatchCount(rows.length / 2);
  }

  /** From the leaf's bounding box to the box whose corners are at `minOffset` and `maxOffset` in `floats`. */
  private computeDistanceSquared(floats: Float32Array, minOffset: number, maxOffset: number): number {
    let sum = 0;
    for (let axis = 0; axis < 3; axis++) {
      const gap =
        clampToNonNegative(floats[minOffset + axis] - this.box[axis + 3]) +
        clampToNonNegative(this.box[axis] - floats[maxOffset + axis]);
      sum += gap * gap;
    }
    return sum;
  }
}
