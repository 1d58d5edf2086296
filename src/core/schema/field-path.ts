import { registry } from "./registry.ts";

/**
 * Splits a path such as "game.Tint.value.r". A component name may contain dots, so the longest prefix that
 * `isComponent` accepts is the component. If it accepts none, the last segment is the field, so that an error can name
 * the other segments as the component.
 */
export function parseFieldPath(
  path: string,
  isComponent: (name: string) => boolean = (name) => registry.find(name) !== undefined,
): { componentName: string; fieldPath: string[] } {
  const segments = path.split(".");
  const matchedCount = segments.findLastIndex((_, last) => isComponent(segments.slice(0, last + 1).join("."))) + 1;
  const nameLength = matchedCount || Math.max(1, segments.length - 1);
  return { componentName: segments.slice(0, nameLength).join("."), fieldPath: segments.slice(nameLength) };
}
