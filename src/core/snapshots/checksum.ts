import { Hasher } from "../storage/hash.ts";
import type { WorldState } from "../world/state.ts";

/** Hashes the logical contents of a world, independently of its memory layout. */
export function computeChecksum(state: WorldState): number {
  state.validateNotDisposed();
  state.jobs?.completeAll();
  const hasher = new Hasher();
  for (const { part } of state.parts.entries) part.updateHash?.(hasher);
  return hasher.digest();
}
