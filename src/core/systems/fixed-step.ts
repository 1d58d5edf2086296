import { EcsTime, FixedConfig } from "../schema/core-components.ts";
import type { WorldState } from "../world/state.ts";
import type { GroupRunner } from "./group-runner.ts";

/** The rounding tolerance as a fraction of a step, so that 60 frames of 1/60 s run 60 steps. */
const STEP_TOLERANCE = 1e-6;

export function sanitizeDelta(delta: number): number {
  return Number.isFinite(delta) && delta > 0 ? delta : 0;
}

/**
 * Accumulates `delta`, runs the fixed steps that are due, and returns their count. `delta` is already multiplied by
 * `timeScale`.
 */
export function runFixedSteps(state: WorldState, group: GroupRunner, delta: number, timeScale = 1): number {
  const { clock } = state;
  const { targetHz, maxSubsteps } = state.singletons.getStored(FixedConfig);
  const step = 1 / targetHz;
  const stepThreshold = step * (1 - STEP_TOLERANCE);
  const maxSteps = Math.ceil(maxSubsteps * Math.max(1, sanitizeDelta(timeScale)));
  let stepCount = 0;
  clock.accumulator += delta;
  for (; stepCount < maxSteps && clock.accumulator >= stepThreshold; stepCount++) {
    clock.accumulator = Math.max(0, clock.accumulator - step);
    runOneStep(state, group, step, delta);
  }
  if (clock.accumulator >= stepThreshold) {
    clock.accumulator = 0;
    clock.spillCount++;
  }
  clock.alpha = clock.accumulator / step;
  publishTime(state, delta);
  return stepCount;
}

export function runOneStep(state: WorldState, group: GroupRunner, step: number, frameDelta: number): void {
  const { clock } = state;
  clock.tick++;
  clock.elapsed += step;
  clock.lastFixedDelta = step;
  publishTime(state, frameDelta);
  state.isInFixedStep = true;
  try {
    group.run(step);
  } finally {
    state.isInFixedStep = false;
  }
}

export function publishTime({ clock, singletons }: WorldState, delta: number): void {
  const time = singletons.getStored(EcsTime);
  time.tick = clock.tick;
  time.elapsed = clock.elapsed;
  time.delta = delta;
  time.fixedDelta = clock.lastFixedDelta;
  time.alpha = clock.alpha;
}
