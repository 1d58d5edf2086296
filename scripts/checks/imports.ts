// usage: node scripts/checks/imports.ts [DIRECTORY]; checks DIRECTORY/src against import-rules.ts.
import { globSync, readFileSync } from "node:fs";
import { join, posix, resolve, sep } from "node:path";
import { tsPlugin } from "@sveltejs/acorn-typescript";
import { Parser, type Program } from "acorn";
import { ROOT } from "../setup/paths.ts";
import { type Import, findBrokenRule, isEntryPoint } from "./import-rules.ts";

function listImports(file: string, { body }: Program): Import[] {
  return body.flatMap((statement) => {
    if (!("source" in statement) || !statement.source) return [];
    const specifier = String(statement.source.value);
    const isPackage = !specifier.startsWith(".");
    const { importKind, exportKind } = statement as { importKind?: string; exportKind?: string };
    const target = isPackage ? specifier : posix.join(posix.dirname(file), specifier);
    return { target, isPackage, isTypeOnly: (importKind ?? exportKind) === "type" };
  });
}

/** Cycles of run-time imports. Mutually recursive types are allowed within one module. */
function findCycles(importsByFile: Map<string, Import[]>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const visitFile = (file: string, path: string[]): void => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const { target, isTypeOnly } of importsByFile.get(file) ?? []) {
      if (!isTypeOnly) visitFile(target, [...path, file]);
    }
  };
  for (const file of importsByFile.keys()) visitFile(file, []);
  return cycles;
}

const sourceDirectory = join(resolve(process.argv[2] ?? ROOT), "src");
const parser = Parser.extend(tsPlugin());
const importsByFile = new Map<string, Import[]>();
const violations: string[] = [];

for (const path of globSync("**/*.ts", { cwd: sourceDirectory, exclude: ["**/*.d.ts"] }).sort()) {
  const file = path.replaceAll(sep, "/");
  const text = readFileSync(join(sourceDirectory, file), "utf8");
  const program = parser.parse(text, { ecmaVersion: "latest", sourceType: "module", locations: true });
  const imports = listImports(file, program);
  importsByFile.set(file, imports);
  for (const imported of imports) {
    const rule = findBrokenRule(file, imported);
    if (rule) violations.push(`${rule}: src/${file} imports ${imported.target}`);
  }
  for (const { type, loc } of isEntryPoint(file) ? [] : program.body) {
    if (type.endsWith("Statement")) violations.push(`no-import-time-effects: src/${file} line ${loc!.start.line}`);
  }
}
for (const cycle of findCycles(importsByFile)) violations.push(`no-cycles: src/${cycle.join(" -> ")}`);

for (const violation of violations) console.log(`error ${violation}`);
console.log(`${importsByFile.size} files checked, ${violations.length} violations`);
process.exitCode = Number(violations.length > 0);
