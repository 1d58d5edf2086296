// Operations that GDScript has deferred. They are stored per world, so none applies to a later world.
import type { CommandBuffer } from "../core/commands/command-buffer.ts";
import type { Entity } from "../core/schema/entity.ts";
import { watchReplacement } from "../core/snapshots/replace.ts";
import type { World } from "../core/world/world.ts";
import { BridgeClock } from "./components.ts";

interface DeferredOperations {
  readonly kills: Set<Entity>;
  /** The commands that `Ecs.commands` records outside a system. */
  readonly commands: CommandBuffer;
  /** The world generation that `kills` and `commands` belong to. A load or a restore discards both. */
  generation: number;
}

// Not a world part: the command buffer's finalizer refers to the world's state, so neither would ever be collected.
const operationsByWorld = new WeakMap<World, DeferredOperations>();

export function getDeferredOperations(world: World): DeferredOperations {
  const { generation } = world.state;
  let deferred = operationsByWorld.get(world);
  if (!deferred) {
    operationsByWorld.set(world, (deferred = { kills: new Set(), commands: world.commandBuffer(), generation }));
    watchReplacement(world, () => getDeferredOperations(world));
  }
  if (deferred.generation !== generation) {
    deferred.kills.clear();
    deferred.commands.clear();
    deferred.generation = generation;
  }
  return deferred;
}

/** Queues `entity` for destruction at the next flush. Returns false for a dead or stale handle. */
export function queueKill(world: World, entity: Entity): boolean {
  if (!world.isAlive(entity)) return false;
  getDeferredOperations(world).kills.add(entity);
  return true;
}

/** Returns the number of destroyed entities. Kills that observers queue during the flush wait for the next one. */
export function flushKills(world: World): number {
  const { kills } = getDeferredOperations(world);
  if (kills.size === 0) return 0;
  // Called before the queue is cleared, so that no kill is lost if it throws.
  world.state.beginStructuralChange("flush the kills");
  const aliveEntities = [...kills].filter((entity) => world.isAlive(entity));
  kills.clear();
  world.destroyMany(aliveEntities);
  return aliveEntities.length;
}

/** Plays back the commands, then the kills. */
export function flushDeferred(world: World): void {
  const commands = operationsByWorld.get(world)?.commands;
  try {
    if (commands?.count) commands.playback();
  } finally {
    flushKills(world);
  }
}

/** Bypasses `setSingleton`, which would increment the world's version each frame and mark an idle world as changed. */
export function syncBridgeClock({ state: { singletons }, tick }: World): void {
  if (singletons.getStored(BridgeClock)?.tick !== tick) singletons.byType.set(BridgeClock.type, { tick });
}
