// The `Ecs` methods for positions.
import type { Vec3 } from "../../core/schema/types.ts";
import {
  type FacadeContext,
  type Methods,
  decodeEntityArguments,
  validateAliveEntity,
} from "../../runtime/facade-context.ts";
import { LocalTransform } from "./components.ts";
import { teleport } from "./transform.ts";

export function createTransformMethods(context: FacadeContext) {
  const { getWorld, variants } = context;
  const Vector3 = variants.engine.vectors.vec3;

  function tryGetEntityPos(index: unknown, version: unknown): object | null {
    const pos = getWorld().tryGet(decodeEntityArguments(context, index, version), LocalTransform)?.pos;
    return pos ? new Vector3(pos.x, pos.y, pos.z) : null;
  }

  return {
    tryGetEntityPos,
    getEntityPos: (index: unknown, version: unknown) => tryGetEntityPos(index, version) ?? new Vector3(0, 0, 0),

    teleport(entity: unknown, pos: unknown) {
      const position = variants.fromField(LocalTransform.type.fields.pos, pos, "The position") as Vec3;
      teleport(getWorld(), validateAliveEntity(context, entity), { pos: position });
      return true;
    },
  } satisfies Methods;
}
