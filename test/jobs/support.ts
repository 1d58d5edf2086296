import { describe } from "vitest";

export const BACKENDS = ["wasm-simd", "js"] as const;

/**
 * Defines a group of tests once per back end. `defineTests` receives a `run` function to use instead of `query.run`.
 */
export function describeEachBackend(defineTests) {
  describe.each(BACKENDS)("on %s", (backend) =>
    defineTests((query, job, ...args) => query.run(job.on(backend), ...args)),
  );
}
