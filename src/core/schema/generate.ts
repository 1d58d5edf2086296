import { SCALAR_SHIFT } from "./scalars.ts";
import type { Lane } from "./shape.ts";

let nextRoutineId = 0;

/**
 * Runs generated statements with `scope` as their parameters. Workers receive it as text, so it refers to no other
 * name.
 */
export function evaluateCode<T>(body: string, scope: Record<string, unknown>): T {
  return new Function(...Object.keys(scope), body)(...Object.values(scope)) as T;
}

/**
 * Evaluates a generated expression with `scope` as its constants. User-defined names must be escaped with `quote`. The
 * routine id keeps V8 from sharing type feedback between routines that have the same source text.
 */
export function compileExpression<T>(expression: string, scope: Record<string, unknown>): T {
  const constants = `const { ${Object.keys(scope).join(", ")} } = scope;`;
  return evaluateCode(`"use strict"; // ${nextRoutineId++}\n${constants}\nreturn ${expression};`, { scope });
}

export function quoteString(text: string): string {
  return JSON.stringify(text);
}

export function toNumberLiteral(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** Returns the code for the typed array element that holds `lane`. All other parameters are expressions. */
export function generateLaneElement(lane: Lane, views: string, column: string, capacity: string, row: string): string {
  return `${views}.${lane.scalar}[(((${column} + ${lane.offset} * ${capacity}) >> ${SCALAR_SHIFT[lane.scalar]}) + ${row}) | 0]`;
}
