import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/** Collects garbage until a sentinel's finalizer has run, several times, as finalizers can make more unreachable. */
export async function collectGarbage() {
  for (let round = 0; round < 4; round++) {
    const state = { isFinalized: false };
    const registry = new FinalizationRegistry(() => (state.isFinalized = true));
    registry.register({}, undefined);
    while (!state.isFinalized) {
      await setTimeout(0);
      gc();
    }
    // Keeps the registry reachable until here.
    registry.unregister(state);
  }
}
