import type { Hasher } from "../../storage/hash.ts";
import type { WorldPart } from "../feature.ts";

/** The fixed step's progress. */
export interface ClockValues {
  tick: number;
  elapsed: number;
  /** Seconds that no step has used yet. */
  accumulator: number;
  alpha: number;
  lastFixedDelta: number;
  spillCount: number;
}

export class Clock implements ClockValues, WorldPart<Clock> {
  tick = 0;
  elapsed = 0;
  accumulator = 0;
  alpha = 0;
  lastFixedDelta = 0;
  spillCount = 0;

  copyState(reuse = new Clock()): Clock {
    reuse.restoreState(this);
    return reuse;
  }

  restoreState(copy: ClockValues): void {
    this.tick = copy.tick;
    this.elapsed = copy.elapsed;
    this.accumulator = copy.accumulator;
    this.alpha = copy.alpha;
    this.lastFixedDelta = copy.lastFixedDelta;
    this.spillCount = copy.spillCount;
  }

  updateHash(hasher: Hasher): void {
    for (const value of Object.values(this)) hasher.addNumber(value);
  }
}
