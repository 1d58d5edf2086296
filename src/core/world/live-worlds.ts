// The worlds of this process, from creation to disposal.
import { EcsError } from "../errors.ts";
import type { Feature } from "./feature.ts";
import type { WorldState } from "./state.ts";
import type { World } from "./world.ts";

interface WorldReference {
  deref(): World | undefined;
}

/** The top level of the game's code, while a hot reload runs it. */
export interface TopLevelScope {
  /** The worlds that `new World` has returned, in order. */
  readonly worlds: World[];
  /** Those of the previous run that it has not returned yet. */
  readonly inheritable: World[];
}

class WorldRegistry {
  private readonly references = new Map<number, WorldReference>();
  private readonly standardWorlds = new Map<string, World>();
  /** The garbage collector does not manage the arena, so this frees a world that is dropped without `dispose`. */
  private readonly finalizer =
    typeof FinalizationRegistry === "function"
      ? new FinalizationRegistry((state: WorldState) => state.dispose())
      : undefined;
  private readonly membership: Feature = {
    name: "core.membership",
    createPart: ({ id }) => ({ dispose: () => void this.references.delete(id) }),
  };
  private scope: TopLevelScope | undefined = undefined;

  listWorlds(): World[] {
    return [...this.references.values()].flatMap((reference) => reference.deref() ?? []);
  }

  add(world: World): void {
    this.references.set(world.state.id, createReference(world));
    world.state.getPart(this.membership);
    this.finalizer?.register(world, world.state);
    this.scope?.worlds.push(world);
  }

  /** In a hot reload, the world named `name` that the previous run created at the same point. */
  inheritWorld(name: string): World | undefined {
    const { scope } = this;
    const index = scope?.inheritable.findIndex((world) => world.name === name && !world.isDisposed) ?? -1;
    if (!scope || index < 0) return undefined;
    const [world] = scope.inheritable.splice(index, 1);
    scope.worlds.push(world);
    return world;
  }

  setTopLevelScope(scope: TopLevelScope | undefined): void {
    this.scope = scope;
  }

  /** Creates the world on first use, and again after it is disposed. */
  getStandardWorld(name: string, worldClass: typeof World): World {
    let world = this.standardWorlds.get(name);
    if (world?.isDisposed !== false) this.standardWorlds.set(name, (world = new worldClass({ name })));
    return world;
  }
}

export const worldRegistry = new WorldRegistry();

/** Every world that has not been disposed, oldest first. */
export function liveWorlds(): World[] {
  return worldRegistry.listWorlds();
}

export function disposeWorld(world: World): void {
  const { state } = world;
  if (state.isDisposed) return;
  if (state.isDryRun) {
    throw new EcsError(
      "E551",
      `World.dispose: start-up code cannot dispose the world "${state.name}" during a hot reload. Guard the call with isReloading().`,
    );
  }
  world.scheduler.validateIdle("dispose");
  try {
    world.scheduler.dispose();
  } finally {
    world.queries.clear();
    state.dispose();
  }
}

/** Weak where the runtime allows, so that a world which is only dropped can still be collected. */
function createReference(world: World): WorldReference {
  return typeof WeakRef === "function" ? new WeakRef(world) : { deref: () => world };
}
