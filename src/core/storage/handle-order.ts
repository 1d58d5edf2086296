// Children and relation targets are listed in index order, so the copies of a group need ascending indices.
import { type Entity, INDEX_MASK } from "../schema/entity.ts";

const MAX_INSERTION_SORT = 16;

export function compareIndices(first: Entity, second: Entity): number {
  return (first & INDEX_MASK) - (second & INDEX_MASK);
}

export function isAscending(handles: readonly Entity[], count = handles.length): boolean {
  for (let index = 1; index < count; index++) if (compareIndices(handles[index - 1], handles[index]) > 0) return false;
  return true;
}

/** Sorts the first `count` of `handles` by index, and returns whether their order changed. */
export function sortByIndex(handles: Entity[], count: number): boolean {
  if (isAscending(handles, count)) return false;
  if (count > MAX_INSERTION_SORT) {
    const sorted = handles.slice(0, count).sort(compareIndices);
    for (let index = 0; index < count; index++) handles[index] = sorted[index];
    return true;
  }
  for (let end = 1; end < count; end++) {
    const handle = handles[end];
    let index = end;
    for (; index > 0 && compareIndices(handles[index - 1], handle) > 0; index--) handles[index] = handles[index - 1];
    handles[index] = handle;
  }
  return true;
}
