import type { Feature } from "../core/world/feature.ts";
import type { World } from "../core/world/world.ts";

const scriptObserversFeature: Feature<{ removersById: Map<number, () => void> }> = {
  name: "script-observers",
  createPart: () => ({ removersById: new Map() }),
};

/** For each observer that GDScript has added, by id: the function that removes it and releases its Callable. */
export function getScriptObservers(world: World): Map<number, () => void> {
  return world.state.getPart(scriptObserversFeature).removersById;
}
