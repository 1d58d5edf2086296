// A function that is bound to its instance can't be copied. A template, a new instance from the factory, supplies it.
import type { ComponentType } from "../../schema/component-type.ts";
import { type AnyFunction, findCapturedState, findEnclosingScopes } from "./function-source.ts";
import { collectReachable, isObject, isPlainObject, visitMembers } from "./object-graph.ts";

const constantsByFactory = new WeakMap<object, ReadonlySet<object>>();
/** By component name: the functions that factories created before a hot reload, as `key:source`. */
const previousFunctions = new Map<string, Set<string>>();
/** By factory, then by source text. The analysis is too slow to repeat for each instance. */
const capturedStateCache = new WeakMap<object, Map<string, string | undefined>>();

/** By prototype, the result of `findPrototypeState`. */
const prototypeStates = new WeakMap<object, string | undefined>();

/** Whether every instance from the factory of `type` refers to this same object or function. */
export function isFactoryConstant(type: ComponentType, value: object): boolean {
  const factory = type.options.factory!;
  let constants = constantsByFactory.get(factory);
  if (!constants) {
    const [first, second] = [collectReachable([factory()]), collectReachable([factory()])];
    constantsByFactory.set(factory, (constants = new Set([...first].filter((member) => second.has(member)))));
  }
  return constants.has(value);
}

/** Whether `candidate`, from a template, is the factory's version of the function `actual` at `key`. */
export function isSameFunction(
  type: ComponentType,
  key: PropertyKey,
  actual: AnyFunction,
  candidate: unknown,
): boolean {
  if (typeof candidate !== "function") return false;
  if (actual === candidate) return true;
  if (actual.name !== candidate.name) return false;
  return String(actual) === String(candidate) || isPreviousFunction(type, key, actual);
}

function isPreviousFunction(type: ComponentType, key: PropertyKey, actual: AnyFunction): boolean {
  return previousFunctions.get(type.name)?.has(`${String(key)}:${actual}`) === true;
}

/** A variable of the function `candidate` of a template whose value the template can't reproduce. */
export function findUncopyableVariable(type: ComponentType, owner: object, candidate: AnyFunction): string | undefined {
  const factory = type.options.factory!;
  if (isFactoryConstant(type, candidate)) return undefined;
  let cache = capturedStateCache.get(factory);
  if (!cache) capturedStateCache.set(factory, (cache = new Map()));
  const key = `${owner.constructor?.name}:${candidate.name}:${candidate}`;
  if (!cache.has(key)) cache.set(key, findCapturedState(candidate, owner, factory));
  return cache.get(key);
}

/**
 * Describes the per-instance state behind the prototype of `value`, which a copy would share and a save would omit. It
 * exists only if the factory creates the class or the prototype on each call.
 */
export function findPrototypeState(type: ComponentType, value: object): string | undefined {
  if (isPlainObject(value)) return undefined;
  const prototype: object = Object.getPrototypeOf(value);
  if (!prototypeStates.has(prototype)) {
    const state = Object.hasOwn(prototype, "constructor")
      ? findClassState(type, prototype.constructor as AnyFunction)
      : findInheritedState(type, prototype);
    prototypeStates.set(prototype, state ?? findPrototypeState(type, prototype));
  }
  return prototypeStates.get(prototype);
}

function findClassState(type: ComponentType, constructor: AnyFunction): string | undefined {
  const factory = type.options.factory!;
  if (findEnclosingScopes(constructor, {}, factory).length === 0) return undefined;
  const variable = findCapturedState(constructor, {}, factory);
  return variable && `has a class that is a closure over the variable "${variable}", whose value can't be read`;
}

function findInheritedState(type: ComponentType, prototype: object): string | undefined {
  const factory = type.options.factory!;
  let state: string | undefined;
  visitMembers(prototype, (member, key) => {
    const isStateful =
      typeof member === "function"
        ? findEnclosingScopes(member as AnyFunction, {}, factory).length > 0 &&
          findCapturedState(member as AnyFunction, {}, factory) !== undefined
        : isObject(member) && !isInheritedByTemplate(factory(), prototype);
    if (isStateful) state ??= `inherits "${String(key)}" from a prototype that the factory creates for each instance`;
  });
  return state;
}

function isInheritedByTemplate(template: object, prototype: object): boolean {
  return [...collectReachable([template])].some((value) => Object.prototype.isPrototypeOf.call(prototype, value));
}

/** Call before a hot reload replaces the factory, so that an edited function still matches the instances' version. */
export function recordFactoryFunctions(type: ComponentType, owners: Iterable<object>): void {
  const recorded = previousFunctions.get(type.name) ?? new Set();
  previousFunctions.set(type.name, recorded);
  for (const owner of owners) {
    visitMembers(owner, (member, key) => {
      if (typeof member !== "function" || isPreviousFunction(type, key, member as AnyFunction)) return;
      const isFromFactory = findEnclosingScopes(member as AnyFunction, owner, type.options.factory!).length > 0;
      if (isFromFactory || isFactoryConstant(type, member)) recorded.add(`${String(key)}:${member}`);
    });
  }
}
