import type { WorldState } from "../world/state.ts";
import { type LogPosition, CommandLog } from "./command-log.ts";
import { freeReservedHandles } from "./playback.ts";

/** The end of the commands that were pending when snapshot number `snapshotCount` was taken. */
interface Checkpoint {
  readonly generation: number;
  readonly snapshotCount: number;
  readonly position: LogPosition;
}

/**
 * A command buffer's logs. They do not reference the buffer, so its finalizer can free the handles that they reserved.
 */
export class BufferLogs {
  private readonly state: WorldState | undefined;
  private readonly checkpoints: Checkpoint[] = [];
  private pending = new CommandLog();
  private spare: CommandLog | undefined = undefined;
  private generation: number;
  private snapshotCount: number;

  constructor(state: WorldState | undefined) {
    this.state = state;
    this.generation = state?.generation ?? 0;
    this.snapshotCount = state?.snapshotCount ?? 0;
  }

  /** The world has no list of its buffers, so each buffer detects snapshots, loads and restores on its next use. */
  getPending(): CommandLog {
    const { state } = this;
    if (state !== undefined && (state.generation !== this.generation || state.snapshotCount !== this.snapshotCount))
      this.synchronize(state);
    return this.pending;
  }

  /** Synchronizing can only remove commands, so an empty log, which most systems have on most frames, needs none. */
  getCount(): number {
    return this.pending.count === 0 ? 0 : this.getPending().count;
  }

  /** Returns the pending log, and directs further commands to the other one. */
  swap(): CommandLog {
    const log = this.pending;
    this.pending = this.spare ?? new CommandLog();
    this.checkpoints.length = 0;
    return (this.spare = log);
  }

  discard(log: CommandLog): void {
    if (this.state) freeReservedHandles(this.state, log.reserved);
    log.clear();
  }

  free(): void {
    // A restore clears every system's buffer, and most are empty.
    if (this.pending.isEmpty && this.checkpoints.length === 0) return;
    this.discard(this.getPending());
    this.checkpoints.length = 0;
  }

  private synchronize({ generation, snapshotCount, restoredFrom }: WorldState): void {
    const { checkpoints, pending } = this;
    const last = checkpoints.at(-1);
    const isRecorded = last?.generation === this.generation && last.position.count === pending.count;
    if (snapshotCount !== this.snapshotCount && pending.count > 0 && !isRecorded) {
      const position = pending.getPosition();
      checkpoints.push({ generation: this.generation, snapshotCount: this.snapshotCount + 1, position });
    }
    this.snapshotCount = snapshotCount;
    if (generation === this.generation) return;

    // Only commands that precede the restored snapshot refer to the new contents. The handles that the others reserved
    // are not freed, because another buffer may have reserved the same ones since.
    this.generation = generation;
    const index = checkpoints.findLastIndex(
      (point) => point.generation === restoredFrom?.generation && point.snapshotCount <= restoredFrom.snapshotCount,
    );
    checkpoints.length = index + 1;
    if (index < 0) pending.clear();
    else pending.truncate(checkpoints[index].position);
  }
}
