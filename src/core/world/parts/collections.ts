// Copies overwrite their target in place, so that a reused snapshot allocates nothing.
import type { ComponentType } from "../../schema/component-type.ts";
import type { TypeFilter } from "../feature.ts";

export function copyList<T>(to: T[], from: readonly T[]): void {
  for (let i = 0; i < from.length; i++) to[i] = from[i];
  if (to.length > from.length) to.length = from.length;
}

export function copyMap<K, V>(to: Map<K, V>, from: Map<K, V>, copy: (to: V | undefined, from: V, key: K) => V): void {
  if (from.size > 0) for (const key of from.keys()) to.set(key, copy(to.get(key), from.get(key)!, key));
  if (to.size > from.size) for (const key of to.keys()) if (!from.has(key)) to.delete(key);
}

export function findRetiredKey(byType: ReadonlyMap<ComponentType, unknown>): ComponentType | undefined {
  if (byType.size > 0) for (const type of byType.keys()) if (type.retired) return type;
  return undefined;
}

export function deleteKeys(byType: Map<ComponentType, unknown>, isSelected: TypeFilter): void {
  for (const type of byType.keys()) if (isSelected(type)) byType.delete(type);
}

/** Empties `map`, and returns a function that adds its entries again. */
export function detachEntries<K, V>(map: Map<K, V>): () => void {
  const entries = [...map];
  map.clear();
  return () => entries.forEach(([key, value]) => map.set(key, value));
}
