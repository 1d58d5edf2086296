// Rigid bodies move in physics steps, whose rate and phase differ from those of the world's fixed steps.
import { having, write } from "../../core/query/terms.ts";
import type { Entity } from "../../core/schema/entity.ts";
import { collectSubtree } from "../../core/world/hierarchy.ts";
import type { World } from "../../core/world/world.ts";
import { LocalTransform, PhysicsInterpolated, PrevTransform, WorldTransform } from "../transform/components.ts";
import { updateWorldTransforms } from "../transform/hierarchy.ts";
import { getPhysicsClock } from "../transform/physics-clock.ts";
import { listTransformValues } from "./body-rows.ts";
import { Body2D, Body3D } from "./components.ts";

/** Maintains `PhysicsInterpolated` and `PrevTransform` on rigid bodies and their descendants. */
export class BodyInterpolation {
  private readonly world: World;
  private readonly isRigid: (entity: Entity) => boolean;
  private recordedVersion = -1;

  constructor(world: World, isRigid: (entity: Entity) => boolean) {
    this.world = world;
    this.isRigid = isRigid;
  }

  /** Call immediately before a physics step. */
  beginStep(): void {
    const { world } = this;
    getPhysicsClock(world).tick++;
    if (world.version === this.recordedVersion) return;
    if (this.updateTags() > 0) this.recordTransforms();
    this.recordedVersion = world.version;
  }

  /** Call after a load or a restore, which can lower the change versions of chunks. */
  invalidate(): void {
    this.recordedVersion = -1;
  }

  /** Returns the number of tagged entities. */
  private updateTags(): number {
    const { world } = this;
    const expected = new Set<Entity>();
    for (const component of [Body3D, Body2D]) {
      for (const body of world.query(having(component), having(PrevTransform)).entities()) {
        if (expected.has(body) || !this.isRigid(body)) continue;
        for (const member of collectSubtree(world.state, body)) {
          if (world.has(member, PrevTransform)) expected.add(member);
        }
      }
    }
    for (const entity of world.query(having(PhysicsInterpolated)).entities()) {
      if (!expected.delete(entity)) world.remove(entity, PhysicsInterpolated);
    }
    for (const entity of expected) if (!world.has(entity, PhysicsInterpolated)) world.add(entity, PhysicsInterpolated);
    return world.query(having(PhysicsInterpolated)).count();
  }

  /** Skips unchanged chunks, so that sleeping bodies are not uploaded again. */
  private recordTransforms(): void {
    const { world } = this;
    updateWorldTransforms(world);
    for (const chunk of world.query(having(PhysicsInterpolated), LocalTransform, write(PrevTransform)).chunks()) {
      const source = chunk.has(WorldTransform) ? WorldTransform : LocalTransform;
      if (Math.max(chunk.changeVersion(source), chunk.changeVersion(PrevTransform)) <= this.recordedVersion) continue;
      const sourceLanes = listTransformValues(chunk.read(source));
      listTransformValues(chunk.write(PrevTransform)).forEach((lane, index) => lane.set(sourceLanes[index]));
    }
  }
}
