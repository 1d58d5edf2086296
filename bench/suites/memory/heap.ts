import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

const COMPONENT_BYTES = 24;

export function measureHeapBytes(): number {
  // The second collection waits for the first to have freed its array buffers.
  globalThis.gc!();
  globalThis.gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** A contender of Move, which reports what its set-up and first operation took in memory. */
export function withMemoryMetric(
  setUp: (params: CountParams) => Benchmark | Promise<Benchmark>,
  measureBytes = measureHeapBytes,
) {
  return async (params: CountParams): Promise<Benchmark> => {
    const before = measureBytes();
    const contender = await setUp(params);
    let overhead: number | undefined;
    return { ...contender, metric: () => (overhead ??= (measureBytes() - before) / params.count - COMPONENT_BYTES) };
  };
}
