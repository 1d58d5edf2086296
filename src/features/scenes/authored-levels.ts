// Records which nodes of each level have created their entities. After a load, a level that is added again must not
// create them a second time: each one is either in the save or had been destroyed.
import { EcsError } from "../../core/errors.ts";
import type { Feature, WorldPart } from "../../core/world/feature.ts";
import type { World } from "../../core/world/world.ts";

/** One instance of a scene that contains entity nodes. */
export interface Level {
  /** Identifies the scene and its location in the tree, in any process. */
  readonly key: string;
  isInTree(): boolean;
}

type NodeKeysByLevel = [levelKey: string, nodeKeys: string[]][];

class AuthoredLevels implements WorldPart {
  private readonly spawned = new Map<Level, Set<string>>();
  /** By level key: the nodes in the loaded save that have not entered the tree since. */
  private loaded = new Map<string, Set<string>>();
  /** Amortizes `removeAbsentLevels` over the levels that are added. */
  private pruneThreshold = 0;

  /** Returns whether the loaded save already accounts for the node. It does so once, so a later restart is complete. */
  recordSpawn(level: Level, nodeKey: string): boolean {
    if (!this.spawned.has(level)) {
      if (this.spawned.size >= this.pruneThreshold) this.removeAbsentLevels();
      this.spawned.set(level, new Set());
    }
    this.spawned.get(level)!.add(nodeKey);
    return this.loaded.get(level.key)?.delete(nodeKey) === true;
  }

  clearContents(): void {
    this.loaded = new Map();
  }

  detachContents(): () => void {
    const { loaded } = this;
    return () => void (this.loaded = loaded);
  }

  captureImage(): NodeKeysByLevel | undefined {
    this.removeAbsentLevels();
    const levels = new Map([...this.loaded, ...Array.from(this.spawned, ([{ key }, keys]) => [key, keys] as const)]);
    const image: NodeKeysByLevel = Array.from(levels, ([key, keys]) => [key, [...keys]]);
    const nonEmpty = image.filter(([, keys]) => keys.length > 0);
    return nonEmpty.length > 0 ? nonEmpty : undefined;
  }

  prepareLoad(image: unknown): () => void {
    if (!Array.isArray(image) || !image.every(isLevelEntry)) {
      throw new EcsError(
        "E402",
        'The save is corrupt: "authored-levels" must be a list of [level, nodes]. Load another save.',
      );
    }
    return () => {
      this.loaded = new Map((image as NodeKeysByLevel).map(([key, keys]) => [key, new Set(keys)]));
      // The nodes of a level that is in the tree rebind during the load.
      this.removeAbsentLevels();
      for (const [{ key }, keys] of this.spawned) {
        for (const nodeKey of this.loaded.get(key) ?? []) keys.add(nodeKey);
        this.loaded.delete(key);
      }
    };
  }

  private removeAbsentLevels(): void {
    for (const level of this.spawned.keys()) if (!level.isInTree()) this.spawned.delete(level);
    this.pruneThreshold = this.spawned.size * 2;
  }
}

function isLevelEntry(entry: unknown): boolean {
  return (
    Array.isArray(entry) && Array.isArray(entry[1]) && [entry[0], ...entry[1]].every((key) => typeof key === "string")
  );
}

const authoredLevelsFeature: Feature<AuthoredLevels> = {
  name: "authored-levels",
  createPart: () => new AuthoredLevels(),
};

export function getAuthoredLevels(world: World): AuthoredLevels {
  return world.state.getPart(authoredLevelsFeature);
}
