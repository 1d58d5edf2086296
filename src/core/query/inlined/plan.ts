import type { Description } from "../description.ts";
import type { Selection } from "../selection.ts";
import type { RowBinderPool } from "../row-binder.ts";
import type { PureBody, Site } from "./site.ts";
import { type OpenSpan, generateSpans, needsCursors } from "./spans.ts";
import { type Target, resolveTargets } from "./targets.ts";

/**
 * Runs an entire loop as a SIMD kernel. If `inputs` prevent that, it changes nothing and returns the bailout reason.
 */
export type VectorizedLoop = (selection: Selection, inputs: readonly unknown[]) => string | undefined;
/** Returns the vectorized loop for `body`, or the bailout reason. */
export type LoopCompiler = (
  body: PureBody,
  targets: readonly Target[],
  description: Description,
) => VectorizedLoop | string;

/** The execution status of a loop that has run. */
export interface LoopStatus {
  readonly file: string;
  readonly line: number;
  /** `"simd"` if the loop runs as a compiled kernel, and `"inlined"` if it runs as JavaScript over the lanes. */
  outcome: "simd" | "inlined";
  /** Why the loop has this outcome. */
  reason: string;
}

let compileLoop: LoopCompiler = () => "the compiler is not loaded";

/** The compiler is a higher layer, so the entry point passes it in, once. */
export function setLoopCompiler(compiler: LoopCompiler): void {
  compileLoop = compiler;
}

export const vectorizeThresholds = {
  /** Below this row count, the kernel's call overhead exceeds its gain. Each captured member adds a guard. */
  minRows: 16,
  minRowsPerMember: 48,
  /** Compilation takes milliseconds, which a short loop that runs once or twice would never amortize. */
  warmUpRows: 100_000,
};

const MAX_BAILOUTS = 16;
const plans = new WeakMap<Site, WeakMap<RowBinderPool, LoopPlan>>();
const statuses = new Map<string, LoopStatus>();

/** Returns the outcome and its reason for each inlined loop that has run so far. */
export function explainLoops(): LoopStatus[] {
  return Array.from(statuses.values(), (status) => ({ ...status }));
}

/** How one loop runs over the queries of one signature. */
export class LoopPlan {
  readonly site: Site;
  readonly binders: RowBinderPool;
  readonly targets: readonly Target[];
  readonly usesCursors: boolean;
  readonly open: OpenSpan;
  readonly minRows: number;
  canVectorize: boolean;

  private readonly status: LoopStatus;
  private vectorized: VectorizedLoop | undefined = undefined;
  private iteratedRowCount = 0;
  private bailoutCount = 0;

  static getPlan(site: Site, binders: RowBinderPool): LoopPlan {
    const lastPlan = site.plan;
    if (lastPlan !== null && lastPlan.binders === binders) return lastPlan;
    if (!plans.has(site)) plans.set(site, new WeakMap());
    const plansByPool = plans.get(site)!;
    if (!plansByPool.has(binders)) plansByPool.set(binders, new LoopPlan(site, binders));
    return (site.plan = plansByPool.get(binders)!);
  }

  private constructor(site: Site, binders: RowBinderPool) {
    const { description } = binders;
    const { file, line, pure } = site;
    this.site = site;
    this.binders = binders;
    this.targets = resolveTargets(site, description);
    this.usesCursors = needsCursors(site, this.targets, description);

    const bailoutReason = this.targets.find((target) => target.kind === "other")?.reason;
    const memberCount = pure?.inputs.reduce((sum, [, keys]) => sum + keys.length, 0) ?? 0;
    this.minRows = vectorizeThresholds.minRows + memberCount * vectorizeThresholds.minRowsPerMember;
    this.canVectorize = pure !== null && bailoutReason === undefined;
    const reason =
      bailoutReason ?? (pure ? "it has not iterated over enough rows to be compiled" : "it is not pure arithmetic");
    statuses.set(`${file}:${line}`, (this.status = { file, line, outcome: "inlined", reason }));
    this.open = generateSpans(this, description, binders);
  }

  /** Adds the rows of `selection` to the warm-up count, and returns whether the loop is hot enough to compile. */
  trackWarmUp(selection: Selection): boolean {
    return (
      this.iteratedRowCount >= vectorizeThresholds.warmUpRows ||
      (this.iteratedRowCount += selection.countRows()) >= vectorizeThresholds.warmUpRows
    );
  }

  /** Returns false if nothing ran, in which case the caller must iterate over the rows. */
  runVectorized(selection: Selection, inputs: readonly unknown[] | undefined): boolean {
    const vectorized = this.vectorized ?? compileLoop(this.site.pure!, this.targets, this.binders.description);
    if (typeof vectorized === "string") return this.recordBailout(vectorized, MAX_BAILOUTS);
    this.vectorized = vectorized;
    const bailoutReason =
      inputs === undefined ? "a captured variable is not initialized yet" : vectorized(selection, inputs);
    if (bailoutReason !== undefined) return this.recordBailout(bailoutReason, 1);
    if (this.status.outcome !== "simd")
      Object.assign(this.status, { outcome: "simd", reason: "it is pure arithmetic" });
    this.bailoutCount = 0;
    return true;
  }

  private recordBailout(reason: string, weight: number): false {
    Object.assign(this.status, { outcome: "inlined", reason });
    this.canVectorize = (this.bailoutCount += weight) < MAX_BAILOUTS;
    return false;
  }
}
