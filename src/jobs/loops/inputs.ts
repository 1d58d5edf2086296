// A SIMD kernel reads each captured value once, whereas the loop reads it for every row. The two are equivalent only if
// the read runs no code and the loop's own writes cannot change the value.
import type { PureBody } from "../../core/query/inlined/site.ts";
import { SystemState } from "../../core/systems/system-state.ts";

interface WithBuiltins {
  process?: { getBuiltinModule?(name: "util"): { types: { isProxy(value: unknown): boolean } } };
}

/** JavaScript has no proxy test, so if the runtime provides none, any object may be a proxy. */
const mayBeProxy = (globalThis as WithBuiltins).process?.getBuiltinModule?.("util").types.isProxy ?? (() => true);

/** Returns undefined unless `key` is a data property. */
function readDataProperty(object: unknown, key: string): unknown {
  if (typeof object !== "object" || ArrayBuffer.isView(object)) return undefined;
  for (let owner = object; owner !== null && !mayBeProxy(owner); owner = Object.getPrototypeOf(owner)) {
    if (owner === SystemState.prototype) return key === "rng" ? undefined : (object as Record<string, unknown>)[key];
    const property = Object.getOwnPropertyDescriptor(owner, key);
    if (property) return property.value;
  }
  return undefined;
}

/** Fills `values`, and returns whether all of them are numbers or booleans in data properties. */
export function readInputs({ inputs }: PureBody, roots: readonly unknown[], values: unknown[]): boolean {
  for (let index = 0; index < inputs.length; index++) {
    const keys = inputs[index][1];
    let value = roots[inputs[index][0]];
    for (let depth = 0; depth < keys.length; depth++) value = readDataProperty(value, keys[depth]);
    if (typeof value !== "number" && typeof value !== "boolean") return false;
    values[index] = value;
  }
  return true;
}
