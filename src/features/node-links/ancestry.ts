import type { WorldState } from "../../core/world/state.ts";

/** The snapshots of one `generation`, up to number `snapshotCount`. */
interface SnapshotRange {
  readonly generation: number;
  readonly snapshotCount: number;
}

/** A restore to a generation older than these counts as a load. */
const MAX_RANGES = 1024;

/**
 * Tracks the snapshots that a world's state descends from. After a rollback to one, live handles keep their meaning.
 */
export class Ancestry {
  private readonly state: WorldState;
  private readonly ranges: SnapshotRange[] = [];

  constructor(state: WorldState) {
    this.state = state;
    this.recordGeneration();
  }

  /** False if the contents were replaced by a hot reload or a late definition, which keep all handles. */
  hasNewGeneration(): boolean {
    return this.ranges.at(-1)!.generation !== this.state.generation;
  }

  /** Call after each load or restore. Returns whether it was a rollback. */
  recordGeneration(): boolean {
    const { ranges } = this;
    const { generation, restoredFrom } = this.state;
    const index = ranges.findLastIndex(
      (range) => range.generation === restoredFrom?.generation && restoredFrom.snapshotCount <= range.snapshotCount,
    );
    ranges.length = Math.max(index, 0);
    if (restoredFrom) ranges.push({ ...restoredFrom });
    ranges.push({ generation, snapshotCount: Infinity });
    if (ranges.length > MAX_RANGES) ranges.shift();
    return index >= 0;
  }
}
