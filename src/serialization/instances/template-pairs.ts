// Loading writes saved properties onto a template, a new instance from the factory. Saving validates against a
// template.
import { getOwnValue, isObject, isPlainObject } from "../../core/storage/object-copy/object-graph.ts";

/**
 * Visits each object of `template` once, with the object of `root` at the same path. It descends where `visit` returns
 * true. The template decides the order, so saving and loading find the same pairs.
 */
export function visitTemplatePairs(
  root: object,
  template: object,
  visit: (value: object, target: object) => boolean,
): void {
  if (!isObject(template)) return;
  // Most instances have no nested object, and need no map.
  let pairs: Map<object, object> | undefined;
  const visitPair = (value: object, target: object): void => {
    if (!visit(value, target) || ArrayBuffer.isView(target)) return;
    for (const key of Object.keys(target)) {
      const candidate = getOwnValue(target, key);
      if (!isObject(candidate) || candidate === template || pairs?.has(candidate)) continue;
      const member = getOwnValue(value, key);
      if (isObject(member)) (pairs ??= new Map()).set(candidate, member);
    }
  };
  visitPair(root, template);
  pairs?.forEach(visitPair);
}

export function isFunctionProperty(owner: object, key: string): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(owner, key);
  return descriptor !== undefined && (!("value" in descriptor) || typeof descriptor.value === "function");
}

/**
 * A plain object inside an instance may be a dictionary with variable keys, so it receives exactly the saved data
 * properties.
 */
export function isDictionary(target: object, isRoot: boolean): boolean {
  return !isRoot && isPlainObject(target);
}
