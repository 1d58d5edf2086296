// The engine's implementation of `FacadeContext`.
import { Callable } from "godot";
import { EcsError } from "../../core/errors.ts";
import { createTypeError } from "../../interop/arguments.ts";
import { plainCallable, toGodot, toPlain, watchCallable } from "../../interop/godot/convert.ts";
import { packedArrays } from "./packed-arrays.ts";
import { platform } from "../../interop/godot/platform.ts";
import { variants } from "./variants.ts";
import type { Callback, FacadeContext } from "../facade-context.ts";
import { activeWorld, runInWorld } from "./active-world.ts";
import { reportError, reportErrorOnce } from "./report.ts";

function createCallback(value: unknown, label: string): Callback {
  if (!(value instanceof Callable))
    throw createTypeError(label, value, "a Callable, such as a method's name without quotes");
  if (!value.is_valid()) {
    throw new EcsError(
      "E236",
      `${label} must be a valid Callable, received one that is empty, names no method, or belongs to a freed object.`,
    );
  }
  const parameterCount = value.get_argument_count();
  const isValid = watchCallable(value);
  let isReleased = false;
  return {
    isValid: () => !isReleased && isValid(),
    call(...args) {
      const result = value.call(...args.slice(0, parameterCount).map(toGodot));
      return result === null ? null : toPlain(result);
    },
    release() {
      isReleased = true;
      platform.drop(value);
    },
  };
}

export const facadeContext: FacadeContext = {
  variants,
  packed: packedArrays,
  getWorld: activeWorld,
  runInWorld,
  createCallback,
  createCallable: (dispatch) => plainCallable(dispatch),
  report: reportError,
  reportOnce: reportErrorOnce,
};
