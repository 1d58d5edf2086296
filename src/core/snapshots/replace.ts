// Shared by restore, load and hot reload, which all replace a world's contents between frames.
import { createArgumentError } from "../errors.ts";
import { generationScope, runInGeneration } from "../world/code-generation.ts";
import { ErrorCollector } from "../world/error-collector.ts";
import type { Replacement, WorldState } from "../world/state.ts";
import type { World } from "../world/world.ts";

export function subscribeToReplacement(state: WorldState, listener: (reason: Replacement) => void): () => void {
  if (typeof listener !== "function") {
    throw createArgumentError("World.onReplaced", "listener", "a function", listener);
  }
  const notifyListener = (reason: Replacement): void => listener(reason);
  state.onReplaced.set(notifyListener, generationScope.current);
  return () => void state.onReplaced.delete(notifyListener);
}

/**
 * `world.onReplaced` for the add-on's own modules. `listener` survives a hot reload, even if game code triggered the
 * subscription.
 */
export function watchReplacement(world: World, listener: (reason: Replacement) => void): () => void {
  return runInGeneration(undefined, () => world.onReplaced(listener));
}

/** Discards the pending commands of all systems and groups, because they refer to the contents being replaced. */
export function discardSystemCommands({ scheduler }: World): void {
  for (const runner of scheduler.getRunners()) ("state" in runner ? runner.state : runner).commands.clear();
}

export function notifyReplacement(state: WorldState, reason: Replacement): void {
  if (state.onReplaced.size === 0 || state.isDryRun) return;
  const errors = new ErrorCollector();
  for (const listener of state.onReplaced.keys()) errors.tryCall(() => listener(reason));
  errors.throwFirst();
}
