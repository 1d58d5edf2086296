// A hot reload retains the instances of object components, while their classes and factories are redefined.
import type { ComponentType } from "../core/schema/component-type.ts";
import { recordFactoryFunctions } from "../core/storage/object-copy/factory-template.ts";
import {
  collectReachable,
  getClassName,
  hasHiddenState,
  isEngineObject,
  isObject,
  isPlainObject,
} from "../core/storage/object-copy/object-graph.ts";
import type { World } from "../core/world/world.ts";
import { isBuiltinContainer } from "../core/storage/object-copy/object-graph.ts";
import { hasRawInstances } from "../serialization/placeholder-types.ts";

function visitInstanceObjects(worlds: readonly World[], visit: (type: ComponentType, objects: object[]) => void): void {
  for (const { state } of worlds) {
    for (const [type, instances] of state.objects.byType) {
      if (!hasRawInstances(type)) visit(type, [...collectReachable(instances.filter(isObject))].filter(isObject));
    }
  }
}

/** Call before the new code runs. */
export function recordInstanceFunctions(worlds: readonly World[]): void {
  visitInstanceObjects(worlds, (type, objects) =>
    recordFactoryFunctions(
      type,
      objects.filter((value) => !hasHiddenState(value)),
    ),
  );
}

function hasReplaceableClass(value: object): boolean {
  return !isPlainObject(value) && !isBuiltinContainer(value) && !hasHiddenState(value);
}

/**
 * Sets each object's prototype to the new class of the same name, unless it lacks a property that the new methods may
 * read.
 */
export function updateInstanceClasses(worlds: readonly World[]): void {
  visitInstanceObjects(worlds, (type, objects) => {
    const candidates = objects.filter(hasReplaceableClass);
    // An extra call of a factory that creates engine objects would leak them.
    if (candidates.length === 0 || objects.some(isEngineObject)) return;
    const templates = new Map<string | undefined, object | undefined>();
    for (const template of [...collectReachable([type.options.factory!()])]
      .filter(isObject)
      .filter(hasReplaceableClass)) {
      const name = getClassName(template);
      const isAmbiguous = templates.has(name) && templates.get(name)?.constructor !== template.constructor;
      templates.set(name, name && !isAmbiguous ? template : undefined);
    }
    for (const value of candidates) {
      const template = templates.get(getClassName(value));
      if (!template || !Object.keys(template).every((key) => Object.hasOwn(value, key))) continue;
      Reflect.setPrototypeOf(value, Object.getPrototypeOf(template));
    }
  });
}
