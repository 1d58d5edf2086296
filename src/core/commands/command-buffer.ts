import { EcsError, createArgumentError } from "../errors.ts";
import type { Entity } from "../schema/entity.ts";
import { freeWhenCollected } from "../storage/finalizer.ts";
import { ErrorCollector } from "../world/error-collector.ts";
import { WorldState } from "../world/state.ts";
import type { World } from "../world/world.ts";
import { BufferLogs } from "./buffer-logs.ts";
import type { CommandLog } from "./command-log.ts";
import { CommandWriter } from "./command-writer.ts";
import { playLog } from "./playback.ts";

/** The maximum number of rounds of commands that observers may record into a buffer during its playback. */
const MAX_PLAYBACK_ROUNDS = 1000;

/**
 * Records changes for later playback. A buffer from `world.commandBuffer()` is bound to that world; `new
 * CommandBuffer()` is unbound.
 */
export class CommandBuffer extends CommandWriter {
  /** The number of commands that the last playback skipped because their entity had been destroyed. */
  skipped = 0;

  private readonly world: World | undefined;
  private readonly logs: BufferLogs;
  private hasFinalizer = false;
  private isPlaying = false;

  constructor(world?: World) {
    super(0);
    this.world = world;
    this.logs = new BufferLogs(world?.state);
  }

  /** @internal The commands recorded so far. */
  get pending(): CommandLog {
    return this.logs.getPending();
  }

  private get state(): WorldState | undefined {
    return this.world?.state;
  }

  /** The number of recorded commands. */
  get count(): number {
    return this.logs.getCount();
  }

  protected get log(): CommandLog {
    return this.pending;
  }

  /**
   * Returns a writer into this buffer whose commands sort by `sortKey`, usually a chunk index. Its `create` and
   * `instantiate` return placeholders.
   */
  parallelWriter(sortKey = 0): CommandWriter {
    if (Number.isInteger(sortKey) && sortKey >= 0) return new ParallelWriter(this, sortKey);
    throw createArgumentError(
      "CommandBuffer.parallelWriter",
      "sortKey",
      "a non-negative integer, such as chunk.index",
      sortKey,
    );
  }

  /** Applies the commands. A buffer that is bound to a world is then empty; an unbound buffer retains its commands. */
  playback(world?: World): void {
    const state = world === undefined ? this.state : world?.state;
    if (!(state instanceof WorldState) || (this.state !== undefined && state !== this.state)) {
      const reason = this.state
        ? `belongs to the world "${this.state.name}". Omit "world" or pass that world`
        : 'is not bound to a world. Pass the target world as "world"';
      throw new EcsError("E042", `CommandBuffer.playback: the buffer ${reason}.`);
    }
    this.validateNotPlaying("playback");
    this.skipped = 0;
    if (this.pending.count === 0) return;
    state.beginStructuralChange("play commands back");
    const errors = new ErrorCollector();
    this.isPlaying = true;
    state.operationDepth++;
    try {
      if (this.state) this.playUntilEmpty(state, errors);
      else this.skipped = playLog(state, this.pending, errors);
    } finally {
      this.isPlaying = false;
      state.operationDepth--;
    }
    state.skippedCommands += this.skipped;
    errors.throwFirst();
  }

  /** Discards the commands and frees the handles that they reserved. The buffer retains its capacity. */
  clear(): void {
    this.validateNotPlaying("clear");
    this.logs.free();
  }

  protected reserveEntity(): Entity {
    if (!this.state) return this.pending.createPlaceholder();
    this.state.validateNotDisposed();
    if (!this.hasFinalizer) freeWhenCollected(this, this.logs);
    this.hasFinalizer = true;
    const entity = this.state.entities.reserveHandle();
    this.pending.reserved.push(entity);
    return entity;
  }

  /** Commands that observers record during playback go to a second log, which is played in the next round. */
  private playUntilEmpty(state: WorldState, errors: ErrorCollector): void {
    for (let round = 0; this.pending.count > 0; round++) {
      if (round === MAX_PLAYBACK_ROUNDS) {
        this.logs.free();
        throw new EcsError(
          "E043",
          `CommandBuffer.playback: observers were still recording commands after ${MAX_PLAYBACK_ROUNDS} rounds. Remove the cycle between them.`,
        );
      }
      const log = this.logs.swap();
      try {
        this.skipped += playLog(state, log, errors);
      } finally {
        this.logs.discard(log);
      }
    }
  }

  private validateNotPlaying(method: string): void {
    if (this.isPlaying)
      throw new EcsError(
        "E042",
        `CommandBuffer.${method}: cannot be called during the buffer's own playback. Call it after the playback.`,
      );
  }
}

class ParallelWriter extends CommandWriter {
  private readonly buffer: CommandBuffer;

  constructor(buffer: CommandBuffer, sortKey: number) {
    super(sortKey);
    this.buffer = buffer;
  }

  protected get log(): CommandLog {
    return this.buffer.pending;
  }

  protected reserveEntity(): Entity {
    return this.log.createPlaceholder();
  }
}
