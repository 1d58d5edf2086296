// Encodes object components as JSON, for saves and checksums. What JSON lacks is written as { "$": kind, "value": … }.
import type { ComponentType } from "../../schema/component-type.ts";
import { hasHiddenState, isBuiltinContainer, isObject } from "./object-graph.ts";

export const MAX_DEPTH = 64;

export const TYPED_ARRAYS = new Map(
  [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array]
    .concat([Float32Array, Float64Array] as never[])
    .map((kind) => [kind.name, kind as Float64ArrayConstructor | Int8ArrayConstructor]),
);

type Members = Record<string, unknown>;

/** Never invokes a setter, such as `__proto__`, because `key` may come from a file. */
export function defineMember(owner: object, key: PropertyKey, value: unknown): void {
  if (key in owner) Reflect.defineProperty(owner, key, { value, writable: true, enumerable: true, configurable: true });
  else if (Object.isExtensible(owner)) (owner as Record<PropertyKey, unknown>)[key] = value;
}

export abstract class InstanceEncoder {
  protected path: (string | number)[] = [];

  protected abstract encodeReference(value: object): unknown;
  protected abstract encodeProperties(value: object): unknown;
  /** For a value that loading could not reproduce. */
  protected abstract reject(reason: string): null;

  encode(value: unknown): unknown {
    if (typeof value === "number" && !(Number.isFinite(value) && !Object.is(value, -0))) {
      return { $: "number", value: Object.is(value, -0) ? "-0" : String(value) };
    }
    if (typeof value === "bigint") return { $: "bigint", value: String(value) };
    if (value === undefined) return { $: "undefined" };
    if (typeof value === "function" || typeof value === "symbol") return this.reject(`is a ${typeof value}`);
    if (!isObject(value)) return value;
    if (this.path.length >= MAX_DEPTH) return this.reject(`is nested more than ${MAX_DEPTH} deep`);
    return this.encodeReference(value);
  }

  protected encodeObject(value: object): unknown {
    const kind = Object.getPrototypeOf(value)?.constructor;
    if (kind === Array) return this.encodeItems(value);
    if (kind === Date) return { $: "Date", value: this.encode(Number(value)) };
    if (kind === Map || kind === Set || (kind && kind !== Object && TYPED_ARRAYS.get(kind.name) === kind)) {
      return { $: kind.name, value: this.encodeItems(value) };
    }
    if (hasHiddenState(value) || isBuiltinContainer(value) || value instanceof RegExp || value instanceof ArrayBuffer) {
      return this.reject(`is a ${kind?.name}, which has state outside its properties`);
    }
    return this.encodeProperties(value);
  }

  protected encodeKeys(owner: object, keys: readonly string[], deleted: readonly string[] = []): unknown {
    const value = {};
    for (const key of keys) defineMember(value, key, this.encodeMember(key, (owner as Members)[key]));
    if (deleted.length > 0) return { $: "Object", value, deleted };
    return "$" in owner ? { $: "Object", value } : value;
  }

  private encodeItems(collection: object): unknown[] {
    const items: unknown[] = [];
    for (const item of collection as Iterable<unknown>) items.push(this.encodeMember(items.length, item));
    return items;
  }

  private encodeMember(key: string | number, value: unknown): unknown {
    this.path.push(key);
    const json = this.encode(value);
    this.path.pop();
    return json;
  }
}

/** Omits what is not data, and each object after its first occurrence. */
class OutlineEncoder extends InstanceEncoder {
  private readonly visited = new Set<object>();

  protected encodeReference(value: object): unknown {
    if (this.visited.has(value)) return null;
    this.visited.add(value);
    return this.encodeObject(value);
  }

  protected encodeProperties(value: object): unknown {
    const keys = Object.keys(value).filter((key) => typeof (value as Members)[key] !== "function");
    return this.encodeKeys(value, keys.sort());
  }

  protected reject(): null {
    return null;
  }
}

/** The data members of `instance` as JSON, for checksums. */
export function getInstanceOutline(type: ComponentType, instance: object): unknown {
  const { save, transient } = type.options;
  return transient ? null : new OutlineEncoder().encode(save ? save(instance as never) : instance);
}
