// The task queue that the main thread and the workers share: words of a SharedArrayBuffer, and the operations on them.
// Workers receive these functions as source text, so each is top-level and calls the others only through `queue`.
import type { RunKernel } from "../../compiler/backend/instantiate.ts";

/** The maximum number of tasks in flight: one per bit of a word. */
export const SLOT_COUNT = 32;
/** Both ends of a task's range fit in one word. */
export const MAX_BATCHES = 0x7fff;

/** Words that different threads write are a cache line apart. */
export const LAYOUT = {
  /** Incremented whenever the state of the queue changes. */
  signal: 0,
  sleeperCount: 1,
  /** A bit for each slot whose task is unfinished. */
  busyMask: 2,
  /** The number of workers that have started. */
  readyWorkerCount: 3,
  /** Set after a worker has exited and all the others have stopped. */
  isPoolDead: 4,
  firstSlot: 32,
  slotWords: 32,

  // The words of a slot.
  /** The unclaimed batches: the first in the low half, the end in the high half. Empty until the task may start. */
  range: 0,
  /** The number of unfinished batches. */
  remainingBatchCount: 1,
  /** A bit for each slot that must finish first. */
  dependencyMask: 2,
  hasFailed: 3,
  batchCount: 16,
  chunksPerBatch: 17,
  chunkCount: 18,
  table: 19,
  frame: 20,
  /** The address of each batch's first row index, or 0 if the kernel does not use it. */
  ordinals: 21,
  routine: 22,
  arenaBytes: 23,
} as const;

export type Queue = typeof QUEUE_OPERATIONS & {
  readonly layout: typeof LAYOUT;
  readonly words: Int32Array;
  readonly threads: number;
};

/** The per-thread state for running batches. */
export interface Runner {
  /** The main thread claims batches from the front and workers from the back, which improves cache locality. */
  readonly fromFront: boolean;
  readonly heap: { readonly i32: Int32Array };
  getKernel(base: number): RunKernel;
  /** Reports what the batches recorded or threw. It is called before they count as finished. */
  report(slot: number, failure: { error: unknown } | undefined): void;
}

/** Runs batches of the task in `slot` until none is unclaimed. Returns whether it claimed any. */
function runBatches(queue: Queue, slot: number, runner: Runner): boolean {
  const { layout, words } = queue;
  const base = layout.firstSlot + slot * layout.slotWords;
  let claimedCount = 0;
  let failure;
  // No other word of the slot is read before a claim succeeds: until then the slot may belong to another task.
  for (let claimed; (claimed = queue.claimBatches(queue, base, runner.fromFront)) !== 0;) {
    const first = claimed & 0xffff;
    const end = claimed >>> 16;
    claimedCount += end - first;
    if (Atomics.load(words, base + layout.hasFailed) !== 0) continue;
    try {
      const run = runner.getKernel(base);
      const chunksPerBatch = words[base + layout.chunksPerBatch];
      const ordinals = words[base + layout.ordinals];
      const ordinal = ordinals === 0 ? 0 : runner.heap.i32[(ordinals >> 2) + first];
      const endChunk = Math.min(end * chunksPerBatch, words[base + layout.chunkCount]);
      run(words[base + layout.table], first * chunksPerBatch, endChunk, words[base + layout.frame], ordinal);
    } catch (error) {
      failure = { error };
      Atomics.store(words, base + layout.hasFailed, 1);
    }
  }
  if (claimedCount === 0) return false;
  runner.report(slot, failure);
  if (Atomics.sub(words, base + layout.remainingBatchCount, claimedCount) === claimedCount)
    queue.finishTask(queue, slot);
  return true;
}

/**
 * Claims a fraction of the unclaimed batches, so claims start large and shrink. Returns the packed range, or 0 if it is
 * empty.
 */
function claimBatches({ layout, words, threads }: Queue, base: number, fromFront: boolean): number {
  for (;;) {
    const range = Atomics.load(words, base + layout.range);
    const first = range & 0xffff;
    const end = range >>> 16;
    if (first === end) return 0;
    const claimSize = Math.ceil((end - first) / (threads * 2));
    const splitIndex = fromFront ? first + claimSize : end - claimSize;
    const front = first | (splitIndex << 16);
    const back = splitIndex | (end << 16);
    if (Atomics.compareExchange(words, base + layout.range, range, fromFront ? back : front) === range)
      return fromFront ? front : back;
  }
}

function finishTask(queue: Queue, slot: number): void {
  const { layout, words } = queue;
  for (let others = Atomics.load(words, layout.busyMask); others !== 0; others &= others - 1)
    queue.unblockTask(queue, 31 - Math.clz32(others & -others), 1 << slot);
  Atomics.and(words, layout.busyMask, ~(1 << slot));
  queue.wakeThreads(queue);
}

/** Removes `finishedMask` from the dependencies of the task in `slot`, and makes it runnable if none remain. */
function unblockTask({ layout, words }: Queue, slot: number, finishedMask: number): void {
  const base = layout.firstSlot + slot * layout.slotWords;
  const previousMask = Atomics.and(words, base + layout.dependencyMask, ~finishedMask);
  if (previousMask !== 0 && (previousMask & ~finishedMask) === 0)
    Atomics.store(words, base + layout.range, words[base + layout.batchCount] << 16);
}

function wakeThreads({ layout, words }: Queue): void {
  Atomics.add(words, layout.signal, 1);
  if (Atomics.load(words, layout.sleeperCount) > 0) Atomics.notify(words, layout.signal);
}

/**
 * Blocks until the signal differs from `lastSignal`. Waking a thread takes as long as a small job, so it spins first.
 */
function waitForSignal({ layout, words }: Queue, lastSignal: number): void {
  for (let spins = 0; spins < 10_000; spins++) if (Atomics.load(words, layout.signal) !== lastSignal) return;
  Atomics.add(words, layout.sleeperCount, 1);
  Atomics.wait(words, layout.signal, lastSignal);
  Atomics.sub(words, layout.sleeperCount, 1);
}

export const QUEUE_OPERATIONS = { runBatches, claimBatches, finishTask, unblockTask, wakeThreads, waitForSignal };
