import type { Query } from "../../../core/query/query.ts";
import { ignoreEnabled, optional } from "../../../core/query/terms.ts";
import { DisabledTag, Prefab } from "../../../core/schema/core-components.ts";
import type { Entity } from "../../../core/schema/entity.ts";
import { getEntityAt, getLaneView } from "../../../core/storage/chunk-access.ts";
import { type LaneArray, getChangeVersion } from "../../../core/storage/chunk.ts";
import { IndexMap } from "../../../core/storage/index-map.ts";
import type { World } from "../../../core/world/world.ts";
import { NetworkId } from "../components.ts";

/**
 * Keeps `NetworkId.id` non-zero and unique. It scans changed chunks, so it covers every operation that copies an id.
 */
export class NetworkIds {
  private readonly world: World;
  private readonly query: Query;
  /** By id as a signed word. An entry is stale once its entity is destroyed or has another id. */
  private owners = new IndexMap<Entity>();
  private version = -1;
  private highestId = 0;

  constructor(world: World) {
    this.world = world;
    this.query = world.query(ignoreEnabled(NetworkId), optional(DisabledTag));
  }

  /** Assigns an unused id to each entity whose id is 0, or belongs to an entity that had it first. */
  assignIds(): void {
    const { state } = this.world;
    state.jobs?.completeAll();
    if (state.version === this.version) return;
    const unassigned: [ids: LaneArray, row: number, entity: Entity][] = [];
    let entityCount = 0;
    for (const { layout, addresses, count } of this.query.archetypes) {
      const column = layout.getColumn(NetworkId.type);
      entityCount += count;
      for (const chunk of addresses) {
        if (getChangeVersion(chunk, column) <= this.version) continue;
        const previousLength = unassigned.length;
        const ids = getLaneView(chunk, NetworkId.type, NetworkId.type.lanes[0]);
        for (let row = 0; row < ids.length; row++) {
          const entity = getEntityAt(chunk, row);
          if (!this.registerId(ids[row] | 0, entity)) unassigned.push([ids, row, entity]);
        }
        if (unassigned.length > previousLength) state.markChanged(chunk + column.versionOffset);
      }
    }
    for (const [ids, row, entity] of unassigned) {
      // Ids continue from the highest one below 2³¹, and skip any that the game chose above it.
      do this.highestId = (this.highestId + 1) >>> 0;
      while (this.owners.has(this.highestId | 0) || this.highestId === 0);
      this.owners.set((ids[row] = this.highestId | 0), entity);
    }
    if (this.owners.size > 2 * entityCount + 1024) this.removeStaleOwners();
    this.version = state.version;
  }

  /** Returns false if `id` is 0 or in use by another entity. */
  private registerId(id: number, entity: Entity): boolean {
    if (id === 0) return false;
    const owner = this.owners.get(id);
    if (owner === entity) return true;
    const { world } = this;
    if (owner !== undefined && world.tryGet(owner, NetworkId)?.id === id >>> 0 && !world.has(owner, Prefab))
      return false;
    this.owners.set(id, entity);
    this.highestId = Math.max(this.highestId, id);
    return true;
  }

  private removeStaleOwners(): void {
    this.owners = new IndexMap();
    for (const chunk of this.query.chunks()) {
      const { entities } = chunk;
      chunk.read(NetworkId).id.forEach((id, row) => this.owners.set(id | 0, entities[row]));
    }
  }
}
