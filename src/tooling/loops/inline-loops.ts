// The build step that inlines and vectorizes ordinary loops over queries.
import type MagicString from "magic-string";
import { type Site, SPAN_KEY } from "../../core/query/inlined/site.ts";
import type { Explanation } from "../explanation.ts";
import type { ModuleSource } from "../module-source.ts";
import { type Node, getSpan } from "../syntax.ts";
import { Edits } from "./edits.ts";
import { ModuleAnalysis, findLoopReceiver, parseLoop } from "./find-loops.ts";
import { AccessPaths } from "./paths.ts";
import { type LoopAnalysis, extractPureBody } from "./pure-body.ts";
import { Bailout } from "./bailout.ts";
import { LoopRewriter } from "./rewrite.ts";
import { analyzeScopes } from "./scopes.ts";

/** A prefilter that avoids parsing most modules. */
export const LOOP_PREFILTER = /\bforEach\b|\brows\s*\(/;

/** Rewrites the loops of `source` in `text`, and returns an explanation for each loop. */
export function inlineLoops(source: ModuleSource, text: MagicString): Explanation[] {
  const { text: code, label: file } = source;
  // Skip a file whose loops an earlier build already inlined.
  if (!LOOP_PREFILTER.test(code) || code.includes(SPAN_KEY)) return [];
  const module = new ModuleAnalysis(source);
  const edits = new Edits(text);
  const explanations: Explanation[] = [];
  const declarations: string[] = [];
  let uniquePrefix = "$";
  while (code.includes(`${uniquePrefix}ecs`)) uniquePrefix += "$";

  const candidates = [...module.parents.keys()].filter(findLoopReceiver);
  const getPosition = (node: Node): number => getSpan(findLoopReceiver(node)!).end;
  for (const node of candidates.sort((a, b) => getPosition(a) - getPosition(b))) {
    const receiverKind = module.inferReceiverKind(findLoopReceiver(node)!);
    if (receiverKind === "other" || (receiverKind !== "query" && file.startsWith("godotecs/"))) continue;
    const { line } = findLoopReceiver(node)!.loc!.end;
    const location = { file, line, kind: node.type === "ForOfStatement" ? "rows" : "forEach" } as const;
    const analysis = catchBailout((): LoopAnalysis => {
      const loop = parseLoop(node);
      const scopes = analyzeScopes(loop, source.scopes);
      const paths = new AccessPaths(loop, scopes, module.parents);
      if (!paths.hasMembers && receiverKind !== "query")
        throw new Bailout("it accesses no field, and its receiver may not be a query");
      return { loop, scopes, paths, module, code, prefix: `${uniquePrefix}ecs${declarations.length}_` };
    });
    if (analysis instanceof Bailout) {
      explanations.push({ ...location, outcome: "unchanged", reason: analysis.message });
      continue;
    }

    const pureResult = catchBailout(() => extractPureBody(analysis));
    const pure = pureResult instanceof Bailout ? undefined : pureResult;
    const groups = Array.from(analysis.paths.groups.values(), (group) => group.map(([, path]) => path));
    const site: Site = {
      file,
      line,
      parameters: analysis.loop.parameters.length,
      paths: analysis.paths.list,
      groups,
      pure: pure?.body ?? null,
      span: null,
      plan: null,
    };
    declarations.push(new LoopRewriter(analysis, edits).rewrite(site, pure?.roots));
    const reason = pureResult instanceof Bailout ? pureResult.message : "it is pure arithmetic";
    const qualifier = receiverKind === "query" ? "" : " (if its receiver is a query)";
    explanations.push({ ...location, outcome: pure ? "simd" : "inlined", reason: reason + qualifier });
  }
  edits.applyWrappers();
  if (declarations.length > 0) text.append(`\n;${declarations.join("\n")}\n`);
  return explanations;
}

function catchBailout<T>(analyze: () => T): T | Bailout {
  try {
    return analyze();
  } catch (error) {
    if (error instanceof Bailout) return error;
    throw error;
  }
}
