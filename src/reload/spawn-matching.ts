// Decides which live entity each spawn of the new start-up code corresponds to, by what the two versions created.
import { NULL_ENTITY } from "../core/schema/entity.ts";
import type { SpawnRecord } from "../core/world/spawn-record.ts";
import { isSpareHandle } from "./stash.ts";

const UNMATCHED = -1;

/** Returns `current` with the handles of the corresponding spawns of `previous`. An added spawn has `NULL_ENTITY`. */
export function matchSpawns(previous: SpawnRecord, current: SpawnRecord): SpawnRecord {
  const matches = new Int32Array(current.activeCount).fill(UNMATCHED);
  const isMatched = new Uint8Array(previous.handles.length);
  const recordMatch = (index: number, previousIndex: number): void => {
    if (matches[index] !== UNMATCHED || isMatched[previousIndex]) return;
    matches[index] = previousIndex;
    isMatched[previousIndex] = 1;
  };
  const matchByKey = (getKey: (record: SpawnRecord, index: number) => number | undefined): void => {
    const candidates = new Map<number | undefined, number[]>();
    for (let index = isMatched.length - 1; index >= 0; index--) {
      const key = isMatched[index] ? undefined : getKey(previous, index);
      if (key !== undefined && !candidates.get(key)?.push(index)) candidates.set(key, [index]);
    }
    matches.forEach((existing, index) => {
      const candidate = existing === UNMATCHED ? candidates.get(getKey(current, index))?.pop() : undefined;
      if (candidate !== undefined) recordMatch(index, candidate);
    });
  };

  const hasSameCount = previous.activeCount === current.activeCount;
  if (!hasSameCount || !isValueEdit(previous, current)) {
    matchUnmoved(previous, current, recordMatch);
    matchByKey(({ valueHashes }, index) => valueHashes[index]);
    matchByKey(getIdentityHash);
    matchByKey(({ stringHashes }, index) => stringHashes[index] || undefined);
  }
  if (hasSameCount) matches.forEach((_, index) => recordMatch(index, index));

  // A spawn that the new code lacks is still alive, and a later version may have it again.
  const removed = [...isMatched.keys()].filter((index) => !isMatched[index] && previous.handles[index] !== NULL_ENTITY);
  const appendRemoved = (list: number[], source: number[]): number[] => list.concat(removed.map((i) => source[i]));
  const handles = Array.from(matches, (index) => (index === UNMATCHED ? NULL_ENTITY : previous.handles[index]));
  return {
    handles: appendRemoved(handles, previous.handles),
    typeHashes: appendRemoved(current.typeHashes, previous.typeHashes),
    stringHashes: appendRemoved(current.stringHashes, previous.stringHashes),
    valueHashes: appendRemoved(current.valueHashes, previous.valueHashes),
    activeCount: current.activeCount,
  };
}

/** Whether the run that `actual` records received the handles of `expected`. */
export function hasExpectedHandles(actual: SpawnRecord, expected: SpawnRecord): boolean {
  return actual.handles.every((handle, index) =>
    expected.handles[index] === NULL_ENTITY ? isSpareHandle(handle) : handle === expected.handles[index],
  );
}

function getIdentityHash({ typeHashes, stringHashes }: SpawnRecord, index: number): number {
  return (typeHashes[index] + stringHashes[index]) | 0;
}

/** Whether only numbers differ, and not merely in their order. An edited number may equal another spawn's old one. */
function isValueEdit(previous: SpawnRecord, current: SpawnRecord): boolean {
  if (current.handles.some((_, index) => getIdentityHash(current, index) !== getIdentityHash(previous, index))) {
    return false;
  }
  const [before, after] = [previous, current].map(({ valueHashes, activeCount }) =>
    Int32Array.from(valueHashes.slice(0, activeCount)).sort(),
  );
  return before.some((hash, index) => hash !== after[index]);
}

/** Equal spawns differ only in their index, counted from the start, or from the end if the count has changed. */
function matchUnmoved(
  previous: SpawnRecord,
  current: SpawnRecord,
  recordMatch: (index: number, previous: number) => void,
): void {
  const offset = previous.activeCount - current.activeCount;
  const isEqual = (index: number, shift: number): boolean =>
    current.valueHashes[index] === previous.valueHashes[index + shift];
  for (let index = 0; index < Math.min(previous.activeCount, current.activeCount); index++) {
    if (isEqual(index, 0)) recordMatch(index, index);
    else if (offset !== 0) break;
  }
  for (let index = current.activeCount - 1; index >= 0 && isEqual(index, offset); index--)
    recordMatch(index, index + offset);
}
