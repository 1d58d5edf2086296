// Runs the new systems' `onCreate` and `onStartRunning` hooks in a hot reload.
import { type Snapshot, restoreContents, takeSnapshot } from "../core/snapshots/snapshot.ts";
import type { SystemRunner } from "../core/systems/system-runner.ts";
import type { SpawnRecord } from "../core/world/spawn-record.ts";
import type { DryRun } from "./dry-run.ts";
import { RELOAD_COPY_OPTIONS, preassignHandles } from "./stash.ts";
import { hasExpectedHandles, matchSpawns } from "./spawn-matching.ts";

export type LifecycleState = Pick<SystemRunner, "created" | "running" | "enabled" | "spawns">;

/**
 * Start hooks initialize variables and observers, so they run again. Each runs on a copy of the world, so its other
 * effects are discarded.
 */
export function dryRunStartHooks(
  dryRun: DryRun,
  replacements: { runner: SystemRunner; previousState: LifecycleState }[],
): void {
  const { state } = dryRun.world;
  const hasHooks = ({ definition: { hooks } }: SystemRunner): boolean => !!(hooks.onCreate ?? hooks.onStartRunning);
  const snapshot = replacements.some(({ runner, previousState }) => previousState.created && hasHooks(runner))
    ? takeSnapshot(state, undefined, RELOAD_COPY_OPTIONS)
    : undefined;
  if (snapshot) dryRun.begin();
  try {
    for (const { runner, previousState } of replacements) {
      if (!previousState.created) continue;
      if (snapshot && hasHooks(runner)) dryRunOnCreate(dryRun, runner, snapshot, previousState.spawns);
      else {
        runner.create();
        runner.spawns = previousState.spawns;
      }
      if (previousState.running) runner.start();
    }
  } finally {
    dryRun.end();
  }
}

/** Runs `onCreate` on `snapshot`, and a second time if its spawns received the wrong handles. */
function dryRunOnCreate(dryRun: DryRun, runner: SystemRunner, snapshot: Snapshot, previous: SpawnRecord): void {
  const { state, scheduler } = dryRun.world;
  const runHook = ({ handles }: SpawnRecord): void => {
    restoreContents(state, snapshot, undefined, RELOAD_COPY_OPTIONS);
    // The old code's observers have been removed, so this notifies none.
    dryRun.restrictObservers(dryRun.previous);
    preassignHandles(state, handles);
    dryRun.restrictObservers(dryRun.next);
    runner.create();
  };
  const [restoreSchedule, restoreListeners] = [scheduler.createCheckpoint(), dryRun.checkpointListeners()];
  runHook(previous);
  const matched = matchSpawns(previous, runner.spawns);
  if (!hasExpectedHandles(runner.spawns, matched)) {
    runner.removed = true;
    runner.syncLifecycle();
    restoreSchedule();
    restoreListeners();
    runHook(matched);
  }
  runner.spawns = matched;
}
