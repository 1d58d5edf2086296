import type { JobHandle } from "godotecs";

/** Schedule options that make even a small query run on the workers. */
export const THREADED = { batchSize: 1 };

const sleepWord = new Int32Array(new SharedArrayBuffer(4));

/** Waits for `handle` without claiming batches, so that the workers run every row. */
export function waitForWorkers(handle: JobHandle) {
  for (const start = Date.now(); !handle.isCompleted; Atomics.wait(sleepWord, 0, 0, 0.2))
    if (Date.now() - start > 240_000)
      throw new Error("waitForWorkers: the job did not complete within the timeout of 240 s.");
  return handle;
}
