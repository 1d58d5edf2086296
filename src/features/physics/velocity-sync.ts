import { absent, having } from "../../core/query/terms.ts";
import { Parent, Replica } from "../../core/schema/core-components.ts";
import { type Entity, INDEX_MASK, NULL_ENTITY } from "../../core/schema/entity.ts";
import type { Vec3 } from "../../core/schema/types.ts";
import type { World } from "../../core/world/world.ts";
import { LocalTransform, Velocity } from "../transform/components.ts";
import { type Transform, rotateVector, worldTransformOf } from "../transform/transform.ts";
import { Body2D, Body3D, BodyMotion } from "./components.ts";

const AXES = ["x", "y", "z"] as const;
const ZERO: Readonly<Vec3> = { x: 0, y: 0, z: 0 };
/** The lane value of the body kind "rigid", which is the enum's first member. */
const RIGID_KIND = 0;

/** Keeps a rigid body's `Velocity`, in its parent's space, equivalent to its `BodyMotion.linear`, in world space. */
export class VelocitySync {
  private readonly world: World;
  /** Each entity's `Velocity` after its last synchronization, by entity index. */
  private readonly records = new Map<number, { readonly entity: Entity; readonly velocity: Readonly<Vec3> }>();
  private syncedVersion = -1;

  constructor(world: World) {
    this.world = world;
  }

  /** Call before changes are sent to the server, and after its results are written. It may add `BodyMotion`. */
  synchronizeAll(): void {
    const { world } = this;
    const entities: Entity[] = [];
    for (const component of [Body3D, Body2D]) {
      const query = world.query(component as typeof Body3D, Velocity, having(LocalTransform), absent(Replica));
      if (query.isEmpty()) continue;
      for (const chunk of query.chunks()) {
        const { kind } = chunk.read(component as typeof Body3D);
        const motionVersion = chunk.has(BodyMotion) ? chunk.changeVersion(BodyMotion) : 0;
        const version = Math.max(chunk.changeVersion(component), chunk.changeVersion(Velocity), motionVersion);
        if (version <= this.syncedVersion && !chunk.has(Parent)) continue;
        for (let row = -1; (row = kind.indexOf(RIGID_KIND, row + 1)) >= 0;) {
          if (chunk.includes(row)) entities.push(chunk.entities[row]);
        }
      }
    }
    this.syncedVersion = world.version;
    for (const entity of entities) this.synchronizeEntity(entity);
  }

  /**
   * The axes of `Velocity` that the game has written take precedence. In a new `Velocity`, those are the nonzero ones.
   */
  synchronizeEntity(entity: Entity): void {
    const { world } = this;
    const velocity = world.tryGet(entity, Velocity)?.value;
    if (!velocity) return;
    const record = this.records.get(entity & INDEX_MASK);
    const previous = record?.entity === entity ? record.velocity : ZERO;
    const parent = this.findParentTransform(entity);
    const linear = world.tryGet(entity, BodyMotion)?.linear ?? ZERO;
    const merged = parent ? toLocalVector(parent, linear) : { ...linear };
    for (const axis of AXES)
      merged[axis] = velocity[axis] === previous[axis] ? Math.fround(merged[axis]) : velocity[axis];
    this.records.set(entity & INDEX_MASK, { entity, velocity: merged });
    if (!isSameVector(merged, velocity)) world.set(entity, Velocity, { value: merged });
    if (!isSameVector(velocity, previous)) {
      world.set(entity, BodyMotion, { linear: parent ? toWorldVector(parent, merged) : merged });
    }
  }

  /** Call after a load or a restore, which replaces the entities and can lower the change versions of chunks. */
  invalidate(): void {
    this.records.clear();
    this.syncedVersion = -1;
  }

  private findParentTransform(entity: Entity): Transform | undefined {
    const parent = this.world.tryGet(entity, Parent)?.value ?? NULL_ENTITY;
    return this.world.has(parent, LocalTransform) ? worldTransformOf(this.world, parent) : undefined;
  }
}

function isSameVector(a: Readonly<Vec3>, b: Readonly<Vec3>): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}

function toWorldVector({ rot, scale }: Transform, { x, y, z }: Readonly<Vec3>): Vec3 {
  return rotateVector(rot, { x: x * scale, y: y * scale, z: z * scale });
}

/** A parent with scale 0 counts as having scale 1, as it does for positions. */
function toLocalVector(parent: Transform, vector: Readonly<Vec3>): Vec3 {
  return toWorldVector({ ...parent, rot: { ...parent.rot, w: -parent.rot.w }, scale: 1 / (parent.scale || 1) }, vector);
}
