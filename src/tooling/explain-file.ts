import MagicString from "magic-string";
import type { Explanation } from "./explanation.ts";
import { inlineLoops } from "./loops/inline-loops.ts";
import { parseModule } from "./transform.ts";

const JOB_EXPLANATIONS = {
  job: {
    kind: "job",
    outcome: "simd",
    reason: "it is in the job subset, and processes four rows at a time in 32 bits",
  },
  inline: { kind: "inline", outcome: "inlined", reason: "it is inlined into each job that calls it" },
} as const;

/** Returns an explanation for each loop and job in `text`, which must compile without errors. */
export function explainFile(text: string, path: string): Explanation[] {
  const module = parseModule(text, path);
  if (!module) return [];
  const explanations = inlineLoops(module, new MagicString(text));
  for (const node of module.scopes.parents.keys()) {
    const name = node.type === "CallExpression" && module.findExportName(node.callee);
    if (name === "job" || name === "inline")
      explanations.push({ file: module.label, line: node.loc!.start.line, ...JOB_EXPLANATIONS[name] });
  }
  return explanations.sort((a, b) => a.line - b.line);
}
