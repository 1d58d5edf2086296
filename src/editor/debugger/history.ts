// The snapshots that "step back" restores.
import type { Snapshot } from "../../core/snapshots/snapshot.ts";
import type { World } from "../../core/world/world.ts";
import { getWorldBytes } from "./overview.ts";

const MAX_SNAPSHOTS = 600;
/** The maximum fraction of run time spent on recording. A small world is recorded on every tick. */
const TIME_BUDGET_FRACTION = 0.015;
/** Recording a larger world would cause stutter, so it is recorded only while single-stepping. */
const MAX_BYTES_WHILE_RUNNING = 24 << 20;

export class History {
  readonly world: World;
  private readonly now: () => number;
  private readonly maxBytes: number;
  /** Oldest first. */
  private readonly snapshots: Snapshot[] = [];
  private nextRecordTime = 0;

  constructor(world: World, now: () => number, maxBytes: number) {
    this.world = world;
    this.now = now;
    this.maxBytes = maxBytes;
  }

  /** The tick that `stepBack` would restore. */
  get previousTick(): number | undefined {
    if (this.snapshots.at(-1)?.isRestorable === false) this.clear();
    return this.snapshots.at(-1)?.tick;
  }

  recordWithinBudget(): void {
    const start = this.now();
    if (start < this.nextRecordTime || this.snapshots.at(-1)?.tick === this.world.tick) return;
    // Remains Infinity if recording throws, so that the failure does not repeat every frame.
    this.nextRecordTime = Infinity;
    if (getWorldBytes(this.world) <= MAX_BYTES_WHILE_RUNNING) this.record();
    this.nextRecordTime = start + (this.now() - start) / TIME_BUDGET_FRACTION;
  }

  record(): void {
    const { snapshots, world, maxBytes } = this;
    if (maxBytes <= 0) return;
    let reusable = snapshots.at(-1)?.tick === world.tick ? snapshots.pop() : undefined;
    let bytes = snapshots.reduce((sum, { byteLength }) => sum + byteLength, getWorldBytes(world));
    while (snapshots.length >= MAX_SNAPSHOTS || (bytes > maxBytes && snapshots.length > 0)) {
      reusable?.dispose();
      reusable = snapshots.shift()!;
      bytes -= reusable.byteLength;
    }
    snapshots.push(world.snapshot(reusable));
  }

  stepBack(): void {
    if (this.previousTick === undefined) return;
    this.world.restore(this.snapshots.at(-1)!);
    this.snapshots.pop()!.dispose();
  }

  /** Call when the world is paused: a snapshot of the current tick is not a valid target for `stepBack`. */
  discardCurrentTick(): void {
    if (this.previousTick === this.world.tick) this.snapshots.pop()!.dispose();
  }

  clear(): void {
    for (const snapshot of this.snapshots.splice(0)) snapshot.dispose();
  }
}
