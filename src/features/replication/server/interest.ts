import { EcsError, formatValue } from "../../../core/errors.ts";
import { optional } from "../../../core/query/terms.ts";
import { DisabledTag } from "../../../core/schema/core-components.ts";
import { type Entity, NULL_ENTITY } from "../../../core/schema/entity.ts";
import type { Vec3 } from "../../../core/schema/types.ts";
import { getArchetypeAt } from "../../../core/storage/archetype.ts";
import { heap } from "../../../core/storage/arena.ts";
import { getLowestBit } from "../../../core/storage/bits.ts";
import { CHUNK_MASK, ROW_MASK } from "../../../core/storage/chunk-header.ts";
import { hasComponent } from "../../../core/world/access.ts";
import { getParent } from "../../../core/world/hierarchy.ts";
import type { World } from "../../../core/world/world.ts";
import { LocalTransform } from "../../transform/components.ts";
import { NetworkOwner } from "../components.ts";
import { BLOCK_SLOTS } from "../wire/protocol.ts";
import type { ServerBlock, SlotTable } from "./slot-table.ts";

/** Returns whether `entity` is replicated to the client `peer`. */
export type InterestFilter = (entity: Entity, peer: number) => boolean;

/** The interest inputs of one client for the current tick. */
export class Viewer {
  readonly peer: number;
  /** The mask of owned slots, by block index. */
  readonly ownedSlots = new Map<number, number>();
  /** The x, y and z of each center of the client's area of interest. */
  readonly centers: number[] = [];

  constructor(peer: number) {
    this.peer = peer;
  }
}

interface Positions {
  tick: number;
  /** The slots that have a position. */
  positionedSlots: number;
  readonly coordinates: Float32Array;
}

/** Decides which entities are visible to each client. Owned entities are always visible. */
export class Interest {
  filter: InterestFilter | undefined = undefined;
  /** By peer, a center of interest in addition to the client's owned entities. */
  readonly focusPoints = new Map<number, Vec3>();

  private readonly world: World;
  private readonly reportError: (error: unknown) => void;
  private readonly positions = new WeakMap<ServerBlock, Positions>();
  /** Memoizes `findAnchor` for this tick, so that a deep hierarchy is traversed once. */
  private readonly anchors = new Map<Entity, Entity>();
  private readonly point = new Float32Array(3);
  private maxDistance = Infinity;
  private tick = 0;

  constructor(world: World, reportError: (error: unknown) => void) {
    this.world = world;
    this.reportError = reportError;
  }

  get radius(): number {
    return this.maxDistance;
  }

  set radius(radius: number) {
    if (!(typeof radius === "number" && radius >= 0)) {
      throw new EcsError(
        "E600",
        `Replication: the interest radius must be a non-negative number or Infinity, received ${formatValue(radius)}.`,
      );
    }
    this.maxDistance = radius;
  }

  get isFiltering(): boolean {
    return this.filter !== undefined || this.maxDistance !== Infinity;
  }

  beginTick(tick: number, slots: SlotTable, viewers: ReadonlyMap<number, { readonly viewer: Viewer }>): void {
    this.tick = tick;
    if (this.anchors.size > 0) this.anchors.clear();
    for (const { viewer } of viewers.values()) {
      const focus = this.focusPoints.get(viewer.peer);
      if (viewer.ownedSlots.size > 0) viewer.ownedSlots.clear();
      viewer.centers.length = 0;
      if (focus) viewer.centers.push(focus.x, focus.y, focus.z);
    }
    for (const chunk of this.world.query(NetworkOwner, optional(DisabledTag)).chunks()) {
      chunk.read(NetworkOwner).peer.forEach((peer, row) => {
        const viewer = viewers.get(peer)?.viewer;
        const slot = viewer ? slots.findSlot(chunk.entities[row]) : -1;
        if (!viewer || slot < 0) return;
        viewer.ownedSlots.set(slot >> 5, (viewer.ownedSlots.get(slot >> 5) ?? 0) | (1 << slot));
        if (this.maxDistance !== Infinity && this.readPosition(chunk.entities[row], this.point, 0))
          viewer.centers.push(...this.point);
      });
    }
  }

  /** Returns the slots of `block` that are currently visible to `viewer`. */
  getVisibleSlots(block: ServerBlock, viewer: Viewer): number {
    if (!this.isFiltering) return block.presentSlots;
    const ownedSlots = viewer.ownedSlots.get(block.index) ?? 0;
    let visibleSlots = block.presentSlots & ~ownedSlots;
    if (this.maxDistance !== Infinity) visibleSlots &= this.getSlotsInRange(block, viewer.centers);
    for (let remaining = this.filter ? visibleSlots : 0; remaining !== 0; remaining &= remaining - 1) {
      if (!this.passesFilter(block.entities[getLowestBit(remaining)], viewer.peer))
        visibleSlots &= ~(remaining & -remaining);
    }
    return visibleSlots | ownedSlots;
  }

  /** If the filter throws, the entity is hidden. */
  private passesFilter(entity: Entity, peer: number): boolean {
    try {
      return this.filter?.(entity, peer) === true;
    } catch (error) {
      this.reportError(error);
      return false;
    }
  }

  /** An entity without a position is always in range. */
  private getSlotsInRange(block: ServerBlock, centers: readonly number[]): number {
    const { positionedSlots, coordinates } = this.getPositions(block);
    const maxDistanceSquared = this.maxDistance * this.maxDistance;
    let nearSlots = 0;
    for (let center = 0; center < centers.length; center += 3) {
      const x = centers[center];
      const y = centers[center + 1];
      const z = centers[center + 2];
      for (let slot = 0; slot < 32; slot++) {
        const dx = coordinates[slot * 3] - x;
        const dy = coordinates[slot * 3 + 1] - y;
        const dz = coordinates[slot * 3 + 2] - z;
        if (dx * dx + dy * dy + dz * dz <= maxDistanceSquared) nearSlots |= 1 << slot;
      }
    }
    return nearSlots | ~positionedSlots;
  }

  private getPositions(block: ServerBlock): Positions {
    let positions = this.positions.get(block);
    if (!positions)
      this.positions.set(
        block,
        (positions = { tick: -1, positionedSlots: 0, coordinates: new Float32Array(BLOCK_SLOTS * 3) }),
      );
    if (positions.tick === this.tick) return positions;
    positions.tick = this.tick;
    positions.positionedSlots = 0;
    for (let remaining = block.presentSlots; remaining !== 0; remaining &= remaining - 1) {
      const slot = getLowestBit(remaining);
      if (this.readPosition(block.entities[slot], positions.coordinates, slot * 3))
        positions.positionedSlots |= 1 << slot;
    }
    return positions;
  }

  /** A child uses the position of its anchor, so that a subtree enters and leaves interest together. */
  private readPosition(entity: Entity, coordinates: Float32Array, offset: number): boolean {
    const { state } = this.world;
    let location = state.entities.locate(entity);
    if (location > 0 && getArchetypeAt(location).layout.isPlain === false)
      location = state.entities.locate(this.findAnchor(entity));
    if (location <= 0) return false;
    const { layout } = getArchetypeAt(location);
    const column = layout.findColumn(LocalTransform.type);
    if (column === undefined) return false;
    const laneIndex = (((location & CHUNK_MASK) + column.offset) >> 2) + (location & ROW_MASK);
    for (let axis = 0; axis < 3; axis++) coordinates[offset + axis] = heap.f32[laneIndex + axis * layout.capacity];
    return true;
  }

  /** Returns the topmost of `entity` and its ancestors that has a `LocalTransform`, or `NULL_ENTITY`. */
  private findAnchor(entity: Entity): Entity {
    const { state } = this.world;
    const chain: Entity[] = [];
    let ancestor = entity;
    for (; ancestor !== NULL_ENTITY && !this.anchors.has(ancestor); ancestor = getParent(state, ancestor))
      chain.push(ancestor);
    let anchor = this.anchors.get(ancestor) ?? NULL_ENTITY;
    for (const member of chain.reverse()) {
      if (anchor === NULL_ENTITY && hasComponent(state, member, LocalTransform.type)) anchor = member;
      this.anchors.set(member, anchor);
    }
    return anchor;
  }
}
