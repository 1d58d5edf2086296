import { flattenStatements, getOperands, type Program, type Statement, type Value } from "./ir.ts";

/**
 * Removes statements that cannot affect the result. Lowering depends on this: it emits each number in all three
 * representations.
 */
export function eliminateDeadCode(program: Program): Program {
  let { setup, body } = program;
  for (let previousCount = -1; ;) {
    const statements = flattenStatements(body, flattenStatements(setup));
    if (statements.length === previousCount) return { ...program, setup, body };
    previousCount = statements.length;
    const liveValues = computeLiveValues(statements);
    const usedLabels = new Set(
      statements.filter((statement) => statement.kind === "break").map((statement) => statement.label),
    );
    setup = sweepStatements(setup, liveValues, usedLabels, []);
    body = sweepStatements(body, liveValues, usedLabels, []);
  }
}

function findResult(statement: Statement): Value | undefined {
  return "out" in statement ? statement.out : "variable" in statement ? statement.variable : undefined;
}

function computeLiveValues(statements: readonly Statement[]): Set<Value> {
  const operandsByResult = new Map<Value, Value[]>();
  const liveValues = new Set<Value>();
  for (const statement of statements) {
    const result = findResult(statement);
    if (result) operandsByResult.set(result, [...(operandsByResult.get(result) ?? []), ...getOperands(statement)]);
    else for (const input of getOperands(statement)) liveValues.add(input);
  }
  for (const value of liveValues) for (const source of operandsByResult.get(value) ?? []) liveValues.add(source);
  return liveValues;
}

/**
 * `endingLabels` are the labels of the blocks that end where `list` ends. A trailing break to one of them is redundant.
 */
function sweepStatements(
  list: readonly Statement[],
  liveValues: Set<Value>,
  usedLabels: Set<number>,
  endingLabels: number[],
): Statement[] {
  const retained: Statement[] = [];
  for (const [index, statement] of list.entries()) {
    const tail = index === list.length - 1 ? endingLabels : [];
    if (statement.kind === "if") {
      const whenTrue = sweepStatements(statement.whenTrue, liveValues, usedLabels, tail);
      const whenFalse = sweepStatements(statement.whenFalse, liveValues, usedLabels, tail);
      if (whenTrue.length + whenFalse.length > 0) retained.push({ ...statement, whenTrue, whenFalse });
    } else if (statement.kind === "block") {
      const body = sweepStatements(statement.body, liveValues, usedLabels, [...tail, statement.label]);
      if (usedLabels.has(statement.label)) retained.push({ ...statement, body });
      else for (const inner of body) retained.push(inner);
    } else if (statement.kind === "loop") {
      retained.push({ ...statement, body: sweepStatements(statement.body, liveValues, usedLabels, []) });
    } else if (statement.kind === "break") {
      if (!endingLabels.includes(statement.label)) retained.push(statement);
      break;
    } else {
      const result = findResult(statement);
      if (!result || liveValues.has(result)) retained.push(statement);
    }
  }
  return retained;
}
