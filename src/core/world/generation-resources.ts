// Arena memory that one generation of the game's code allocated. A hot reload evicts it at once, because the garbage
// collector does not see the size of the arena and may not run for many reloads.
import { type CodeGeneration, generationScope } from "./code-generation.ts";

export interface Evictable {
  /** Releases arena memory in such a way that the owner keeps working if live code still uses it. */
  evict(): void;
}

/** Adds `resource` to the current generation, if any, and returns the set to delete it from when it is freed. */
export function trackResource(resource: Evictable): Set<Evictable> | undefined {
  return generationScope.current?.resources.add(resource);
}

/** No job may be in flight in any world. */
export function evictResources({ resources }: CodeGeneration): void {
  for (const resource of resources) resource.evict();
  resources.clear();
}
