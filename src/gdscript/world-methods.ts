// The facade's methods for world-level state: counters, singletons and events.
import { EcsError } from "../core/errors.ts";
import { QualityConfig } from "../core/schema/core-components.ts";
import { getDefinitionByName } from "../interop/names.ts";
import { BridgeClock } from "../runtime/components.ts";
import { syncBridgeClock } from "../runtime/deferred.ts";
import type { FacadeContext, Methods } from "../runtime/facade-context.ts";

export function createWorldMethods({ getWorld, variants }: FacadeContext) {
  return {
    getEntityCount: () => getWorld().count(),
    getTick: () => getWorld().tick,
    getAlpha: () => getWorld().alpha,
    getPhysicsHz: () => getWorld().state.singletons.getStored(QualityConfig).physicsHz,
    getLodBias: () => getWorld().state.singletons.getStored(QualityConfig).lodBias,
    hasSingleton: (name: unknown) => getWorld().hasSingleton(getDefinitionByName(name, "singleton")),

    getSingleton(name: unknown) {
      const singleton = getDefinitionByName(name, "singleton");
      if (singleton.type === BridgeClock.type) syncBridgeClock(getWorld());
      const values = getWorld().state.singletons.getStored(singleton);
      if (values !== undefined) return variants.toValues(singleton.type, values);
      throw new EcsError("E234", `The singleton ${name} has not been set in this world. Call Ecs.set_singleton first.`);
    },

    setSingleton(name: unknown, values: unknown) {
      const singleton = getDefinitionByName(name, "singleton");
      getWorld().setSingleton(singleton, variants.fromValues(singleton.type, values));
      return true;
    },

    sendEvent(name: unknown, values: unknown) {
      const event = getDefinitionByName(name, "event");
      getWorld().send(event, variants.fromValues(event.type, values));
      return true;
    },
  } satisfies Methods;
}
