// Classifies and traverses the objects that an object component's instance refers to.
import { blobTypes } from "../../schema/field-kinds.ts";

/** Private fields, as written or as a compiler lowers them, and state in a WeakMap. */
const HIDDEN_STATE =
  /\bthis\.#|__private(Get|Set|Add)|__classPrivateField|\.get\(this\)|(^\s*|[{;}])#[\w$]+|\[native code\]/m;
/** Marks the host's classes whose instances are handles to a value in the engine. */
const NATIVE_STATE = Symbol.for("godotecs.nativeState");
const COPYABLE_BUILTINS = [Object, Array, Map, Set, Date, RegExp, ArrayBuffer];

const hiddenStateByPrototype = new WeakMap<object, boolean>(COPYABLE_BUILTINS.map((kind) => [kind.prototype, false]));

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function isEngineObject(value: object): boolean {
  return "get_instance_id" in value;
}

/** Whether `value` has state that neither its properties nor its collection entries hold. */
export function hasHiddenState(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null || ArrayBuffer.isView(value)) return false;
  let result = hiddenStateByPrototype.get(prototype);
  if (result === undefined) {
    const source = Object.hasOwn(prototype, "constructor") ? String(prototype.constructor) : "";
    const isIterator = Symbol.toStringTag in prototype && "next" in prototype;
    const isNative = isEngineObject(prototype) || isIterator || NATIVE_STATE in prototype;
    result = isNative || HIDDEN_STATE.test(source) || hasHiddenState(prototype);
    hiddenStateByPrototype.set(prototype, result);
  }
  return result;
}

export function getClassName(value: object): string | undefined {
  return Object.getPrototypeOf(value)?.constructor?.name;
}

/** Compares by name too, because a hot reload defines every class again. */
export function hasSameClass(first: object, second: object): boolean {
  return getClassName(first) === getClassName(second);
}

/** Does not invoke accessors. */
export function getOwnValue(owner: unknown, key: PropertyKey): unknown {
  return isObject(owner) ? Object.getOwnPropertyDescriptor(owner, key)?.value : undefined;
}

/** Whether `value` is an array with no holes and no named properties, which can be read by index. */
export function isDenseArray(value: object): value is unknown[] {
  if (!Array.isArray(value) || !Object.isExtensible(value) || Object.values(value).length !== value.length)
    return false;
  for (let index = 0; index < value.length; index++) if (!(index in value)) return false;
  return true;
}

/** The same as `Reflect.ownKeys`, which V8 runs without the cache that it has for an object's names. */
export function listOwnKeys(owner: object): PropertyKey[] {
  const names = Object.getOwnPropertyNames(owner);
  const symbols = Object.getOwnPropertySymbols(owner);
  return symbols.length === 0 ? names : [...names, ...symbols];
}

/** Visits each own property value, accessor function and collection entry of `owner`. */
export function visitMembers(owner: object, visit: (member: unknown, key: PropertyKey) => void): void {
  if (ArrayBuffer.isView(owner)) return;
  if (isDenseArray(owner)) return owner.forEach(visit);
  if (owner instanceof Map) for (const entry of owner) for (const member of entry) visit(member, "entries");
  else if (owner instanceof Set) for (const member of owner) visit(member, "values");
  for (const key of listOwnKeys(owner)) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(owner, key)!;
    visit(get ?? value, key);
    if (set) visit(set, key);
  }
}

/** All objects and functions that are reachable from `roots`. It does not recurse, so depth is no limit. */
export function collectReachable(
  roots: Iterable<object>,
  onReference?: (member: object, owner: object) => void,
): Set<object> {
  const reachable = new Set(roots);
  let owner: object;
  const add = (member: unknown): void => {
    if (!isObject(member) && typeof member !== "function") return;
    reachable.add(member);
    onReference?.(member, owner);
  };
  for (owner of reachable) {
    if (isObject(owner) && !blobTypes.has(owner) && !hasHiddenState(owner)) visitMembers(owner, add);
  }
  return reachable;
}

export function isBuiltinContainer(value: object): boolean {
  return (
    ArrayBuffer.isView(value) ||
    Array.isArray(value) ||
    value instanceof Map ||
    value instanceof Set ||
    value instanceof Date
  );
}
