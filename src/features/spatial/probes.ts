// The searches of the k-d tree. They return rows, and compute distances in f64. Each has its own leaf loop, so that its
// `testPoint` is inlined.
import type { Vec3 } from "../../core/schema/types.ts";
import type { Points } from "./points.ts";
import type { Probe } from "./kd-tree.ts";

/** `Math.max(0, value)` with no branch. */
export function clampToNonNegative(value: number): number {
  return (value + Math.abs(value)) * 0.5;
}

function computeIntervalDistance(value: number, min: number, max: number): number {
  return clampToNonNegative(min - value) + clampToNonNegative(value - max);
}

function computeBoxDistanceSquared({ x, y, z }: Vec3, boxes: Float32Array, offset: number): number {
  const dx = computeIntervalDistance(x, boxes[offset], boxes[offset + 3]);
  const dy = computeIntervalDistance(y, boxes[offset + 1], boxes[offset + 4]);
  const dz = computeIntervalDistance(z, boxes[offset + 2], boxes[offset + 5]);
  return dx * dx + dy * dy + dz * dz;
}

function computeDistanceSquared(center: Vec3, x: number, y: number, z: number): number {
  return (x - center.x) * (x - center.x) + (y - center.y) * (y - center.y) + (z - center.z) * (z - center.z);
}

/** Returns the largest number below `bestDistance`, so that boxes that could only tie are pruned. */
function getExclusiveLimit(bestDistance: number): number {
  return bestDistance > 0 ? bestDistance * (1 - 2 ** -53) : -1;
}

export class RadiusProbe implements Probe {
  readonly limit: number;
  private readonly center: Vec3;
  private readonly rows: number[];

  /** Appends to `rows`. */
  constructor(center: Vec3, radius: number, rows: number[]) {
    this.limit = radius * radius;
    this.center = center;
    this.rows = rows;
  }

  computeLowerBound(boxes: Float32Array, offset: number): number {
    return computeBoxDistanceSquared(this.center, boxes, offset);
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    for (let offset = start; offset < end; offset += 4)
      this.testPoint(points[offset], points[offset + 1], points[offset + 2], points[offset + 3] | 0);
  }

  private testPoint(x: number, y: number, z: number, row: number): void {
    if (computeDistanceSquared(this.center, x, y, z) <= this.limit) this.rows.push(row);
  }
}

export class BoxProbe implements Probe {
  readonly limit = 0;
  readonly rows: number[] = [];
  private readonly min: Vec3;
  private readonly max: Vec3;

  constructor(min: Vec3, max: Vec3) {
    this.min = min;
    this.max = max;
  }

  computeLowerBound(boxes: Float32Array, offset: number): number {
    const { min, max } = this;
    const reachesMin = boxes[offset + 3] >= min.x && boxes[offset + 4] >= min.y && boxes[offset + 5] >= min.z;
    return reachesMin && boxes[offset] <= max.x && boxes[offset + 1] <= max.y && boxes[offset + 2] <= max.z ? 0 : NaN;
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    for (let offset = start; offset < end; offset += 4)
      this.testPoint(points[offset], points[offset + 1], points[offset + 2], points[offset + 3] | 0);
  }

  private testPoint(x: number, y: number, z: number, row: number): void {
    const { min, max } = this;
    if (x >= min.x && x <= max.x && y >= min.y && y <= max.y && z >= min.z && z <= max.z) this.rows.push(row);
  }
}

/** Stores the `maxCount` nearest points in a max-heap by distance. */
export class NearestProbe implements Probe {
  limit: number;
  private readonly center: Vec3;
  private readonly maxCount: number;
  private readonly rows: number[] = [];
  private readonly distances: number[] = [];
  private readonly source: Points;

  constructor(source: Points, center: Vec3, maxCount: number, maxDistance: number) {
    this.source = source;
    this.limit = maxCount === 0 ? -1 : maxDistance * maxDistance;
    this.center = center;
    this.maxCount = maxCount;
  }

  computeLowerBound(boxes: Float32Array, offset: number): number {
    return computeBoxDistanceSquared(this.center, boxes, offset);
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    for (let offset = start; offset < end; offset += 4)
      this.testPoint(points[offset], points[offset + 1], points[offset + 2], points[offset + 3] | 0);
  }

  private testPoint(x: number, y: number, z: number, row: number): void {
    const distance = computeDistanceSquared(this.center, x, y, z);
    if (!(distance <= this.limit) || !this.source.isAlive(row)) return;
    if (this.rows.length < this.maxCount) this.siftUp(row, distance);
    else this.siftDown(row, distance, this.maxCount);
    if (this.rows.length === this.maxCount) this.limit = getExclusiveLimit(this.distances[0]);
  }

  /** Returns the rows, nearest first. It destroys the heap, so the search cannot continue. */
  toSortedRows(): number[] {
    const { rows, distances } = this;
    for (let last = rows.length - 1; last > 0; last--) {
      const farthest = rows[0];
      this.siftDown(rows[last], distances[last], last);
      rows[last] = farthest;
    }
    return rows;
  }

  private siftUp(row: number, distance: number): void {
    let index = this.rows.push(row) - 1;
    this.distances.push(distance);
    for (let parent; index > 0 && this.distances[(parent = (index - 1) >> 1)] < distance; index = parent)
      this.setEntry(index, this.rows[parent], this.distances[parent]);
    this.setEntry(index, row, distance);
  }

  /** Replaces the root of a heap of `size` entries. */
  private siftDown(row: number, distance: number, size: number): void {
    const { rows, distances } = this;
    let index = 0;
    for (let child = 1; child < size; index = child, child = index * 2 + 1) {
      if (child + 1 < size && distances[child + 1] > distances[child]) child++;
      if (distances[child] <= distance) break;
      this.setEntry(index, rows[child], distances[child]);
    }
    this.setEntry(index, row, distance);
  }

  private setEntry(index: number, row: number, distance: number): void {
    this.rows[index] = row;
    this.distances[index] = distance;
  }
}

/** Finds the first point whose sphere a ray enters. */
export class RayProbe implements Probe {
  limit: number;
  row = -1;
  distance = Infinity;
  private readonly origin: readonly number[];
  private readonly direction: readonly number[];
  private readonly radius: number;
  private readonly source: Points;

  constructor(source: Points, origin: Vec3, { x, y, z }: Vec3, radius: number, maxDistance: number) {
    this.source = source;
    const length = Math.hypot(x, y, z);
    this.limit = maxDistance;
    this.origin = [origin.x, origin.y, origin.z];
    this.direction = [x / length, y / length, z / length];
    this.radius = radius;
  }

  computeLowerBound(boxes: Float32Array, offset: number): number {
    let entryDistance = 0;
    let exitDistance = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      const min = boxes[offset + axis] - this.origin[axis] - this.radius;
      const max = boxes[offset + 3 + axis] - this.origin[axis] + this.radius;
      const step = this.direction[axis];
      if (step === 0) {
        if (min > 0 || max < 0) return NaN;
        continue;
      }
      entryDistance = Math.max(entryDistance, (step > 0 ? min : max) / step);
      exitDistance = Math.min(exitDistance, (step > 0 ? max : min) / step);
    }
    // Rounding error must not reject a ray that is tangent to the box.
    entryDistance *= 1 - 1e-12;
    return entryDistance <= exitDistance ? entryDistance : NaN;
  }

  visitLeaf(points: Float32Array, start: number, end: number): void {
    for (let offset = start; offset < end; offset += 4)
      this.testPoint(points[offset], points[offset + 1], points[offset + 2], points[offset + 3] | 0);
  }

  private testPoint(x: number, y: number, z: number, row: number): void {
    const { origin, direction } = this;
    x -= origin[0];
    y -= origin[1];
    z -= origin[2];
    const projection = x * direction[0] + y * direction[1] + z * direction[2];
    x -= projection * direction[0];
    y -= projection * direction[1];
    z -= projection * direction[2];
    const halfChord = Math.sqrt(this.radius * this.radius - (x * x + y * y + z * z));
    const distance = Math.max(0, projection - halfChord);
    if (!(projection + halfChord >= 0 && distance <= this.limit) || !this.source.isAlive(row)) return;
    this.row = row;
    this.distance = distance;
    this.limit = getExclusiveLimit(distance);
  }
}
