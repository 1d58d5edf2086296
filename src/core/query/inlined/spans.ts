// Generates the span class of an inlined loop. Each loop has its own, so that every call site in it is monomorphic.
import { compileExpression } from "../../schema/generate.ts";
import { type Scalar, SCALAR_SHIFT } from "../../schema/scalars.ts";
import { isPlainNumber } from "../../schema/value-code.ts";
import { heap, publishConstants } from "../../storage/arena.ts";
import { ENTITY_LANE_OFFSET } from "../../storage/chunk-header.ts";
import type { Description } from "../description.ts";
import { RECORD_ARGUMENTS, RECORD_CAPACITY, RECORD_CHUNK, RECORD_MASK } from "../selection.ts";
import type { Selector } from "../selector.ts";
import type { RowBinderPool } from "../row-binder.ts";
import type { LoopPlan } from "./plan.ts";
import type { Site, Span } from "./site.ts";
import type { Target } from "./targets.ts";

/**
 * Starts an iteration. The span substitutes for the query: its `forEach` calls the callback once, with the site, and
 * its `rows` yields the site as the only item. Both close the iteration afterwards.
 */
export type OpenSpan = (selector: Selector) => Span;

/**
 * The code for a lane's start index in the chunk and, if its component is optional, for the test that it is missing.
 */
interface LaneCode {
  readonly scalar: Scalar;
  readonly start: string;
  readonly missingCheck?: string | false;
}

const DONE_RESULT = { done: true, value: undefined };

function isDirect(target: Target): boolean {
  return target.kind === "entity" || (target.kind === "lane" && isPlainNumber(target.lane));
}

/** Whether some use of a parameter needs more than direct lane access. */
export function needsCursors(site: Site, targets: readonly Target[], description: Description): boolean {
  const isLaneOnly = (target: Target): boolean =>
    target.kind === "name" ||
    (isDirect(target) && (target.kind !== "lane" || !description.arguments[target.argument].optional));
  const isMixed = (group: readonly number[]): boolean => new Set(group.map((path) => isDirect(targets[path]))).size > 1;
  return !targets.every(isLaneOnly) || site.groups.some(isMixed);
}

export function generateSpans(plan: LoopPlan, description: Description, binders: RowBinderPool): OpenSpan {
  const { site, targets, usesCursors } = plan;
  const stride = RECORD_ARGUMENTS + description.arguments.length * 2;
  const generateRecordWord = (argument: number, word = 0): string =>
    `i32[record + ${RECORD_ARGUMENTS + argument * 2 + word}]`;
  const lanes = targets.map((target): LaneCode | undefined => {
    if (target.kind === "entity") return { scalar: "f64", start: `(chunk + ${ENTITY_LANE_OFFSET}) >> 3` };
    if (target.kind !== "lane" || !isDirect(target)) return undefined;
    const { argument, lane } = target;
    const start = `(${generateRecordWord(argument)} + Math.imul(${lane.offset}, capacity)) >> ${SCALAR_SHIFT[lane.scalar]}`;
    return {
      scalar: lane.scalar,
      start,
      missingCheck: description.arguments[argument].optional && `${generateRecordWord(argument)} === 0`,
    };
  });
  const generateForLanes = (generateLine: (lane: LaneCode, path: number) => string): string =>
    lanes.map((lane, path) => (lane ? generateLine(lane, path) : "")).join("\n");
  const markChangedCode = description.arguments
    .map(({ writes }, argument) =>
      writes ? `if (${generateRecordWord(argument)} !== 0) store.markChanged(${generateRecordWord(argument, 1)});` : "",
    )
    .join("\n");

  const parameters = Array.from({ length: site.parameters }, (_, index) => `p${index}`);
  const detachedRow = usesCursors ? [] : binders.createDetachedRow();
  const getConstants = (): object => ({
    bits: heap.i32,
    ...Object.fromEntries(lanes.map((lane, path) => [`a${path}`, lane && heap[lane.scalar]])),
    ...Object.fromEntries(usesCursors ? [] : parameters.map((name, index) => [name, detachedRow[index]])),
  });
  const loadParametersCode = parameters.map((name, index) => `this.${name} = this.binder.row[${index}];`).join(" ");
  // A parameter changes only between chunks, unless it is a view, an object, or an entity that has no lane here.
  const reloadsParameters =
    description.parameters.some((parameter) => typeof parameter !== "number") ||
    description.arguments.some(({ type }) => type.kind === "object") ||
    site.paths.some(({ parameter, keys }) => parameter === description.parameters.length && keys.length > 0);
  const moveCursorsCode = description.arguments.map((_, index) => `this.position${index}.row = row;`).join(" ");
  const loadPositionsCode = description.arguments
    .map((_, index) => `span.position${index} = span.binder.positions[${index}];`)
    .join(" ");

  return compileExpression(
    `(() => {
      class Span {
        constructor() {
          this.needsInputs = this.done = false;
          this.selector = this.selection = this.binder = undefined;
          this.first = this.word = this.last = this.end = this.mask = this.chunk = 0;
          ${generateForLanes(({ missingCheck }, path) => `this.i${path} = 0; ${missingCheck ? `this.a${path} = undefined;` : ""}`)}
          ${usesCursors ? parameters.map((name) => `this.${name} = undefined;`).join(" ") : ""}
        }
        tryVectorize(inputs) {
          const { selection, selector: { store } } = this;
          if (!plan.runVectorized(selection, inputs)) return;
          store.recordBackend?.("WASM SIMD");
          const { i32 } = heap;
          for (let record = this.word; record < this.last; record += ${stride}) {
            ${markChangedCode}
          }
          this.word = this.last;
        }
        step() {
          const record = this.word;
          if (record >= this.last) return false;
          const { i32 } = heap, { store } = this.selector;
          const chunk = i32[record + ${RECORD_CHUNK}], capacity = i32[record + ${RECORD_CAPACITY}];
          this.end = i32[chunk >> 2];
          this.mask = i32[record + ${RECORD_MASK}] >> 2;
          ${generateForLanes(({ start }, path) => `this.i${path} = ${start};`)}
          ${generateForLanes(({ missingCheck, scalar }, path) => (missingCheck ? `this.a${path} = ${missingCheck} ? undefined : heap.${scalar};` : ""))}
          ${usesCursors ? `this.chunk = this.binder.enterChunk(this.selection, (record - this.first) / ${stride} | 0); loadRow(this.binder, this.chunk, 0); ${loadParametersCode}` : markChangedCode}
          this.word = record + ${stride};
          return true;
        }
        load(row) {
          ${reloadsParameters ? `loadRow(this.binder, this.chunk, row); ${loadParametersCode}` : moveCursorsCode}
        }
        close() {
          ${usesCursors ? "binders.release(this.binder);" : ""}
          this.selector.close(this.selection);
          this.selector = undefined;
          if (this !== primarySpan) spanPool.push(this);
          return DONE_RESULT;
        }
        forEach(callback) {
          try {
            callback(site);
          } finally {
            this.close();
          }
        }
        rows() { this.done = false; return this; }
        [Symbol.iterator]() { return this; }
        next() { return this.done ? this.close() : ((this.done = true), siteResult); }
        return() { return this.close(); }
      }
      Span.prototype.usesCursors = ${usesCursors};
      Span.prototype.reloadsParameters = ${usesCursors && reloadsParameters};
      publishConstants(Span.prototype, getConstants());
      const primarySpan = new Span(), spanPool = [], siteResult = { done: false, value: site };

      function hasEnoughRows(first, last) {
        const { i32 } = heap;
        for (let record = first, rowCount = 0; record < last; record += ${stride}) {
          rowCount += i32[i32[record + ${RECORD_CHUNK}] >> 2];
          if (rowCount >= ${plan.minRows}) return true;
        }
        return false;
      }
      function open(selector) {
        const selection = selector.open();
        const span = primarySpan.selector === undefined ? primarySpan : (spanPool.pop() ?? new Span());
        if (span.bits !== heap.i32) publishConstants(Span.prototype, getConstants());
        span.selector = selector;
        span.selection = selection;
        const first = selection.address >> 2, last = first + selection.length * ${stride};
        span.first = span.word = first;
        span.last = last;
        ${site.pure ? "span.needsInputs = plan.canVectorize && hasEnoughRows(first, last) && plan.trackWarmUp(selection);" : ""}
        ${usesCursors ? `span.binder = binders.acquire(selector.store); ${loadPositionsCode}` : ""}
        if (site.span !== span) site.span = span;
        return span;
      }
      return open;
    })()`,
    {
      heap,
      site,
      plan,
      binders,
      loadRow: binders.routines.load,
      getConstants,
      publishConstants,
      DONE_RESULT: DONE_RESULT,
    },
  );
}
