// A reload runs start-up code again, which must not change the world. Its contents are stashed meanwhile, without a
// copy.
import { type Entity, INDEX_MASK, MAX_VERSION, NULL_ENTITY, entityVersion, makeEntity } from "../core/schema/entity.ts";
import { heap } from "../core/storage/arena.ts";
import { copyOrCreateInstances } from "../core/storage/object-copy/copy-instances.ts";
import { destroyEach } from "../core/world/destroy.ts";
import type { CopyOptions, WorldPart } from "../core/world/feature.ts";
import type { WorldState } from "../core/world/state.ts";

/** Additional spawns receive spare handles, which are dead in the real contents and so never alias another entity. */
const SPARE_HANDLE_COUNT = 4096;
const UNUSED_VERSION = MAX_VERSION >> 1;

export const RELOAD_COPY_OPTIONS: CopyOptions = { copyInstances: copyOrCreateInstances };

/** Empties the world. Returns a function that discards the temporary contents and restores the stashed ones. */
export function stashContents(state: WorldState): () => void {
  const reattachers = state.parts.entries.map(({ part }) => part.detachContents?.() ?? preserveByCopy(part));
  state.clear();
  return () => {
    state.jobs?.completeAll();
    state.clear();
    for (const reattach of reattachers) reattach?.();
    state.parts.loadPendingImages();
  };
}

function preserveByCopy(part: WorldPart): (() => void) | undefined {
  if (!part.copyState) return undefined;
  const copy = part.copyState(undefined, RELOAD_COPY_OPTIONS);
  return () => {
    part.restoreState!(part.prepareRestore ? part.prepareRestore(copy, RELOAD_COPY_OPTIONS) : copy);
    part.freeCopy?.(copy);
  };
}

export function isSpareHandle(handle: Entity): boolean {
  return entityVersion(handle) === UNUSED_VERSION;
}

/**
 * For temporary contents only: the next created entities receive `handles`, in order, so that the handles that start-up
 * code stores refer to the real entities. `NULL_ENTITY` requests a spare handle.
 */
export function preassignHandles(state: WorldState, handles: readonly Entity[]): void {
  const { entities } = state;
  const indices = handles.flatMap((handle) => (handle === NULL_ENTITY ? [] : handle & INDEX_MASK));
  const end = indices.reduce((highest, index) => Math.max(highest, index + 1), 0);
  while (entities.slotCount < end) entities.reserveHandle();
  destroyEach(
    state,
    indices.map((index) => entities.getHandle(index)),
  );
  entities.firstFree = -1;
  entities.occupiedCount = entities.slotCount;
  const reserveSpareHandle = (): Entity => makeEntity(entities.reserveHandle() & INDEX_MASK, UNUSED_VERSION);
  const freeList = handles.map((handle) => (handle === NULL_ENTITY ? reserveSpareHandle() : handle));
  for (let count = 0; count < SPARE_HANDLE_COUNT; count++) freeList.push(reserveSpareHandle());
  for (const handle of freeList.reverse()) {
    heap.i32[(entities.address >> 2) + (handle & INDEX_MASK) * 2] = entityVersion(handle) - 1;
    entities.freeSlot(handle & INDEX_MASK);
  }
}
