// The `Ecs` methods for deferred destruction. The driver flushes the queue in each frame.
import { flushKills, queueKill } from "../../runtime/deferred.ts";
import { type FacadeContext, type Methods, decodeEntityArguments } from "../../runtime/facade-context.ts";

export function createLifetimeMethods(context: FacadeContext) {
  const { getWorld, variants } = context;
  return {
    killEntity: (index: unknown, version: unknown) =>
      queueKill(getWorld(), decodeEntityArguments(context, index, version)),
    kill: (entity: unknown) => queueKill(getWorld(), variants.fromEntity(entity)),
    flushKills: () => flushKills(getWorld()),
  } satisfies Methods;
}
