import type { Feature } from "../../core/world/feature.ts";
import type { World } from "../../core/world/world.ts";

export interface InterpolationClock {
  /** The fraction of a step that has elapsed since the last one. */
  alpha: number;
  tick: number;
}

const physicsClockFeature: Feature<InterpolationClock> = {
  name: "physics-clock",
  createPart: () => ({ alpha: 1, tick: 0 }),
};

/** The clock that interpolates entities with `PhysicsInterpolated`. The physics feature advances it. */
export function getPhysicsClock(world: World): InterpolationClock {
  return world.state.getPart(physicsClockFeature);
}
