import { formatNumber } from "./format-number.ts";
import { evaluateTarget } from "./targets.ts";
import type { LoadedSuite, Measurement } from "./types.ts";

/** A suite's measurements and target verdicts. Each table is a list of rows, the header first. */
export function createTables(suite: LoadedSuite, results: Measurement[]): string[][][] {
  const createGrid = (header: string, formatResult: (result: Measurement) => string): string[][] => {
    const formatCell = (contender: string, testCase: string): string => {
      const result = results.find((candidate) => candidate.contender === contender && candidate.testCase === testCase);
      return result?.failure ? "FAILED" : result ? formatResult(result) : "";
    };
    const cases = suite.cases.map(({ name }) => name);
    const rows = suite.contenders.map(({ name }) => [name, ...cases.map((testCase) => formatCell(name, testCase))]);
    const table = [[header, ...cases], ...rows.filter((row) => row.slice(1).some(Boolean))];
    return suite.transpose ? table[0].map((_, column) => table.map((row) => row[column])) : table;
  };
  const tables = [
    createGrid(suite.unit, ({ median, spread }) => `${formatNumber(median)} ±${Math.round(spread * 100)}%`),
  ];
  if (suite.p99) tables.push(createGrid("99th percentile, ms per operation", ({ p99Ms }) => formatNumber(p99Ms)));
  if (suite.firstCall) tables.push(createGrid("First call, ms", ({ firstMs }) => formatNumber(firstMs)));
  const verdicts = suite.targets.flatMap((target) => evaluateTarget(target, results));
  if (verdicts.length > 0) tables.push([["Ours", "Against", "Case", "Target", "Measured", "Verdict"], ...verdicts]);
  return tables;
}

export function formatPlainTable(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("   ")
        .trimEnd(),
    )
    .join("\n");
}

export function formatMarkdownTable([header, ...rows]: string[][]): string {
  const formatRow = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(formatRow).join("\n");
}
