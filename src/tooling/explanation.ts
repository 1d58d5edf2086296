/** How the build step compiled one loop or job, and the reason. */
export interface Explanation {
  readonly file: string;
  readonly line: number;
  readonly kind: "forEach" | "rows" | "job" | "inline";
  readonly outcome: "simd" | "inlined" | "unchanged";
  readonly reason: string;
}
