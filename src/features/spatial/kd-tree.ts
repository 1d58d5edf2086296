import { isFinitePosition, POINT_FLOATS, type Points } from "./points.ts";

/** One search. The tree prunes every box whose lower bound exceeds `limit`, which may decrease during the search. */
export interface Probe {
  limit: number;
  /**
   * Returns a lower bound on the metric in the box at `offset` (3 minima, 3 maxima), or NaN if it contains no match.
   */
  computeLowerBound(boxes: Float32Array, offset: number): number;
  /** Tests the points in the float range from `start` to `end`, exclusive. Each point is x, y, z and its row. */
  visitLeaf(points: Float32Array, start: number, end: number): void;
}

const LEAF_POINTS = 32;
/** A node's words: its point range, and its first child or 0. The second child follows the first. */
const FIRST = 0;
const END = 1;
const CHILD = 2;
const NODE_WORDS = 3;

/**
 * A k-d tree that splits each bounding box at the midpoint of its longest side, so clusters and outliers need no
 * tuning. Nodes are split lazily, on their first search, so a few searches cost a few passes over the points instead of
 * a full build.
 */
export class KdTree {
  /** x, y, z and the row, which is exactly representable as f32. */
  private points = new Float32Array(0);
  private nodes = new Int32Array(64 * NODE_WORDS);
  private boxes = new Float32Array(64 * 6);
  private nodeCount = 0;

  reset({ count, floats }: Points): void {
    if (this.points.length < count * 4) this.points = new Float32Array((floats.length / POINT_FLOATS) * 4);
    const { points } = this;
    let offset = 0;
    for (let row = 0, source = 0; row < count; row++, source += POINT_FLOATS) {
      if (!isFinitePosition(floats[source], floats[source + 1], floats[source + 2])) continue;
      points[offset++] = floats[source];
      points[offset++] = floats[source + 1];
      points[offset++] = floats[source + 2];
      points[offset++] = row;
    }
    this.nodeCount = 0;
    if (offset > 0) this.addNode(0, offset / 4);
  }

  search(probe: Probe): void {
    if (this.nodeCount > 0 && probe.computeLowerBound(this.boxes, 0) <= probe.limit) this.searchNode(0, probe);
  }

  /** Each split halves a side, so the range of f32 limits the recursion depth to a few hundred. */
  private searchNode(node: number, probe: Probe): void {
    const first = this.nodes[node * NODE_WORDS + FIRST];
    const end = this.nodes[node * NODE_WORDS + END];
    if (end - first <= LEAF_POINTS) return probe.visitLeaf(this.points, first * 4, end * 4);
    const child = this.nodes[node * NODE_WORDS + CHILD] || this.splitNode(node, first, end);
    const leftBound = probe.computeLowerBound(this.boxes, child * 6);
    const rightBound = probe.computeLowerBound(this.boxes, child * 6 + 6);
    const isRightNearer = rightBound < leftBound;
    if ((isRightNearer ? rightBound : leftBound) <= probe.limit)
      this.searchNode(isRightNearer ? child + 1 : child, probe);
    if ((isRightNearer ? leftBound : rightBound) <= probe.limit)
      this.searchNode(isRightNearer ? child : child + 1, probe);
  }

  private splitNode(node: number, first: number, end: number): number {
    const { boxes } = this;
    const box = node * 6;
    let axis = 0;
    for (let candidate = 1; candidate < 3; candidate++)
      if (boxes[box + 3 + candidate] - boxes[box + candidate] > boxes[box + 3 + axis] - boxes[box + axis])
        axis = candidate;
    const min = boxes[box + axis];
    const max = boxes[box + 3 + axis];
    // Coincident points are split by count.
    const middle = min === max ? (first + end) >> 1 : this.partitionPoints(first, end, axis, (min + max) / 2);
    const child = this.addNode(first, middle);
    this.addNode(middle, end);
    return (this.nodes[node * NODE_WORDS + CHILD] = child);
  }

  /** Swaps every point unconditionally, because a branch on `pivot` would be mispredicted half of the time. */
  private partitionPoints(first: number, end: number, axis: number, pivot: number): number {
    const { points } = this;
    let target = first * 4;
    for (let source = target; source < end * 4; source += 4) {
      const step = +(points[source + axis] < pivot) << 2;
      for (let word = 0; word < 4; word++) {
        const value = points[source + word];
        points[source + word] = points[target + word];
        points[target + word] = value;
      }
      target += step;
    }
    return target >> 2;
  }

  private addNode(first: number, end: number): number {
    if (this.nodeCount * 6 === this.boxes.length) this.grow();
    const { nodes, boxes, points } = this;
    const node = this.nodeCount++;
    nodes[node * NODE_WORDS + FIRST] = first;
    nodes[node * NODE_WORDS + END] = end;
    nodes[node * NODE_WORDS + CHILD] = 0;
    for (let axis = 0; axis < 3; axis++) {
      let min = Infinity;
      let max = -Infinity;
      for (let offset = first * 4 + axis; offset < end * 4; offset += 4) {
        if (points[offset] < min) min = points[offset];
        if (points[offset] > max) max = points[offset];
      }
      boxes[node * 6 + axis] = min;
      boxes[node * 6 + 3 + axis] = max;
    }
    return node;
  }

  private grow(): void {
    const { nodes, boxes } = this;
    (this.nodes = new Int32Array(nodes.length * 2)).set(nodes);
    (this.boxes = new Float32Array(boxes.length * 2)).set(boxes);
  }
}
