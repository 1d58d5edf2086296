// The garbage collector does not manage the arena, so an object that owns arena memory registers its release here.
const registry =
  typeof FinalizationRegistry === "function"
    ? new FinalizationRegistry((resource: Resource) => resource.free())
    : undefined;

export interface Resource {
  free(): void;
}

/**
 * Calls `resource.free()` after `owner` is garbage collected, between tasks and so never during a frame. `resource` must
 * not reference `owner`, not even through a closure's scope, and `free` must tolerate an earlier explicit call.
 */
export function freeWhenCollected(owner: object, resource: Resource): void {
  registry?.register(owner, resource);
}
