// The interface between a feature and a world: its systems and its per-world state.
import type { ComponentType } from "../schema/component-type.ts";
import type { Hasher } from "../storage/hash.ts";
import type { copyInstances } from "../storage/object-copy/copy-instances.ts";
import type { System } from "../systems/system.ts";
import type { WorldState } from "./state.ts";
import type { World } from "./world.ts";

export type TypeFilter = (type: ComponentType) => boolean;

export interface CopyOptions {
  /** Clones the instances of object components. */
  readonly copyInstances: typeof copyInstances;
}

/** Per-world state. A part implements the operations that it takes part in: a cache needs `dispose` at most. */
export interface WorldPart<Copy = unknown> {
  /**
   * Resets the part: before a load, around a hot reload's start-up code, on disposal, and on restoring a snapshot that
   * predates a part with `copyState`.
   */
  clearContents?(): void;
  dispose?(): void;
  /** A feature's part is created on first use, so an empty one must add nothing. */
  updateHash?(hasher: Hasher): void;

  // Snapshots

  /** May overwrite and return `reuse`, an earlier result, to avoid allocating. */
  copyState?(reuse: Copy | undefined, options: CopyOptions): Copy;
  /** The steps of a restore that may throw. They run before any part changes; `restoreState` receives the result. */
  prepareRestore?(copy: Copy, options: CopyOptions): Copy;
  /** Must not throw or keep a mutable reference into `copy`, which can be restored many times. */
  restoreState?(copy: Copy): void;
  /** What `copy` adds to `Snapshot.byteLength`. */
  getByteLength?(copy: Copy): number;
  /** A type in `copy` that a hot reload has replaced, which makes the snapshot unusable. */
  findRetiredType?(copy: Copy): ComponentType | undefined;
  freeCopy?(copy: Copy): void;

  // Saves. The core's parts have their own sections in the save format instead.

  /** JSON data that the part does not mutate later, or undefined if it is empty. */
  captureImage?(): unknown;
  /**
   * Validates `image`, which comes from a file. The function returned runs after `clearContents` and must not throw.
   */
  prepareLoad?(image: unknown): () => void;

  // Hot reload

  /** Preserves the contents across `clearContents` until the function returned runs. By default they are copied. */
  detachContents?(): () => void;
  /** Removes the data of types whose definitions changed, before the migrated data is added. */
  removeTypes?(isSelected: TypeFilter): void;
}

export interface Feature<Part extends object = object> {
  /** Unique in the program. It identifies the part in saves and orders it in checksums. */
  readonly name: string;
  readonly systems?: readonly System[];
  /** The part must not refer to the `World`, or a world that is dropped without `dispose` is never collected. */
  createPart?(state: WorldState): Part & WorldPart;
}

/** Creates the feature's part and adds its systems. A second call adds nothing. */
export function addFeature(world: World, feature: Feature): void {
  world.state.parts.registerName(feature);
  if (feature.createPart) world.state.getPart(feature);
  for (const system of feature.systems ?? []) world.addSystem(system);
}
