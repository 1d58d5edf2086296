import { flattenStatements, getOperands, type Statement, type Value } from "./ir.ts";

/** Splits `body` wherever no value is live, so that the parts can be interleaved across groups of rows. */
export function partitionBody(body: readonly Statement[]): Statement[][] {
  // Interleaving would change the order of a reduction's additions.
  if (flattenStatements(body).some((statement) => statement.kind === "reduce")) return [[...body]];
  const parts: Statement[][] = [];
  const liveValues = new Set<Value>();
  for (const statement of [...body].reverse()) {
    if (liveValues.size === 0) parts.unshift([]);
    parts[0].unshift(statement);
    for (const nestedStatement of flattenStatements([statement]).reverse()) {
      if ("out" in nestedStatement) liveValues.delete(nestedStatement.out);
      if (nestedStatement.kind === "declare") liveValues.delete(nestedStatement.variable);
      if (nestedStatement.kind === "set") liveValues.add(nestedStatement.variable);
      for (const input of getOperands(nestedStatement)) if (!input.isInvariant) liveValues.add(input);
    }
  }
  return parts;
}
