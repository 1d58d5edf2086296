import { EcsError, createArgumentError } from "../errors.ts";
import { copyInstances } from "../storage/object-copy/copy-instances.ts";
import type { CopyOptions } from "../world/feature.ts";
import type { WorldState } from "../world/state.ts";
import type { World } from "../world/world.ts";
import { PartCopies } from "./part-copies.ts";
import { notifyReplacement, discardSystemCommands } from "./replace.ts";

const DEFAULT_OPTIONS: CopyOptions = { copyInstances };

class SnapshotContents {
  readonly parts = new PartCopies();
  /** The `lastVersion` of each system, by name, which its `changed` terms compare with. */
  readonly lastVersions = new Map<string, number>();
  readonly origin = { worldId: 0, generation: 0, snapshotCount: 0 };
  tick = 0;
  entityCount = 0;
}

/** An in-memory copy of a world's contents. It can be restored any number of times, into any world of this process. */
export class Snapshot {
  /** @internal For the add-on's own modules. */
  contents = new SnapshotContents();

  /** The world's tick when the snapshot was taken. */
  get tick(): number {
    return this.contents.tick;
  }

  /** The number of entities in the snapshot. */
  get entityCount(): number {
    return this.contents.entityCount;
  }

  /** The total size in bytes of its chunks, buffers and entity table. */
  get byteLength(): number {
    return this.contents.parts.getByteLength();
  }

  /** False after `dispose`, or after a hot reload has changed a definition that the snapshot uses. */
  get isRestorable(): boolean {
    return this.contents.parts.isComplete && this.contents.parts.findRetiredType() === undefined;
  }

  /** Frees its memory without waiting for garbage collection. The snapshot can still be reused in `World.snapshot`. */
  dispose(): void {
    this.contents.parts.free();
    this.contents = new SnapshotContents();
  }
}

export function takeSnapshot(
  state: WorldState,
  reusedSnapshot: Snapshot | undefined,
  options = DEFAULT_OPTIONS,
): Snapshot {
  if (reusedSnapshot !== undefined) validateSnapshot(reusedSnapshot, "snapshot");
  state.validateNotDisposed();
  state.jobs?.completeAll();
  const snapshot = reusedSnapshot ?? new Snapshot();
  const { contents } = snapshot;
  contents.parts.copyFrom(state.parts, options);
  contents.origin.worldId = state.id;
  contents.origin.generation = state.generation;
  contents.origin.snapshotCount = ++state.snapshotCount;
  contents.tick = state.clock.tick;
  contents.entityCount = state.entityCount;
  return snapshot;
}

/** @internal Like `takeSnapshot`, and also records the `lastVersion` of each system. */
export function snapshotWorld({ state, scheduler }: World, reusedSnapshot: Snapshot | undefined): Snapshot {
  const snapshot = takeSnapshot(state, reusedSnapshot);
  const { lastVersions } = snapshot.contents;
  for (const name of lastVersions.keys()) if (!scheduler.findRunner(name)) lastVersions.delete(name);
  for (const runner of scheduler.getRunners()) {
    if ("state" in runner) lastVersions.set(runner.definition.name, runner.state.lastVersion);
  }
  return snapshot;
}

export function restoreSnapshot(world: World, snapshot: Snapshot): void {
  validateSnapshot(snapshot, "restore");
  const { contents } = snapshot;
  if (!snapshot.isRestorable) {
    const cause = contents.parts.isComplete
      ? `uses an outdated definition of ${contents.parts.findRetiredType()!.name}`
      : "has been disposed";
    throw new EcsError("E400", `World.restore: the snapshot ${cause}. Take a new snapshot.`);
  }
  world.scheduler.validateIdle("restore");
  restoreContents(world.state, snapshot, world);
  for (const runner of world.scheduler.getRunners()) {
    if ("state" in runner) runner.state.lastVersion = contents.lastVersions.get(runner.definition.name) ?? 0;
  }
  notifyReplacement(world.state, "restore");
}

/** @internal Discards the pending system commands of `owner`, after the last step that can throw. */
export function restoreContents(
  state: WorldState,
  { contents }: Snapshot,
  owner?: World,
  options = DEFAULT_OPTIONS,
): void {
  contents.parts.prepareRestore(state.parts, options);
  if (owner) {
    discardSystemCommands(owner);
    state.generation++;
    state.restoredFrom =
      contents.origin.worldId === state.id ? Object.assign(state.restoredFrom ?? {}, contents.origin) : undefined;
  }
  contents.parts.restore(state.parts);
}

function validateSnapshot(snapshot: Snapshot, method: string): void {
  if (snapshot instanceof Snapshot) return;
  throw createArgumentError(`World.${method}`, "snapshot", "a result of World.snapshot()", snapshot);
}
