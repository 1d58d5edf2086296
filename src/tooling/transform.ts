import { basename } from "node:path";
import MagicString, { type SourceMap } from "magic-string";
import { CompileError } from "../compiler/syntax/tree.ts";
import { compileJobs } from "./compile-jobs.ts";
import { LOOP_PREFILTER, inlineLoops } from "./loops/inline-loops.ts";
import { ModuleSource, isBuiltPackage } from "./module-source.ts";

/** A prefilter that avoids parsing most files. */
const JOB_PREFILTER = /\b(job|inline)\s*(<[^]*?>\s*)?\(|\b(job|inline) as /;

/** Parses `text`. Returns undefined if it cannot contain a job or a loop to compile. */
export function parseModule(text: string, path: string): ModuleSource | undefined {
  if (isBuiltPackage(path)) return undefined;
  const mayContainJobs = JOB_PREFILTER.test(text);
  if (!mayContainJobs && !LOOP_PREFILTER.test(text)) return undefined;
  if (path.includes("node_modules") && !text.includes("godotecs")) return undefined;
  try {
    return new ModuleSource(text, path);
  } catch (error) {
    // Loops also work uncompiled, and the bundler may support syntax that this parser does not.
    if (error instanceof CompileError && !(mayContainJobs && text.includes("godotecs"))) return undefined;
    throw error;
  }
}

/** Compiles the jobs and loops of one file for the build plugins. Returns undefined if the file is unchanged. */
export function transformModule(source: string, path: string): { code: string; map: SourceMap } | undefined {
  // The output embeds source text and offsets, which must not depend on the line endings of a checkout.
  const text = source.replaceAll("\r\n", "\n");
  const module = parseModule(text, path);
  if (!module) return undefined;
  const edits = new MagicString(text);
  compileJobs(module, edits);
  inlineLoops(module, edits);
  if (!edits.hasChanged()) return undefined;
  // The source is relative: a bundler would read an absolute Windows path as a URL.
  return {
    code: edits.toString(),
    map: edits.generateMap({ source: basename(path), includeContent: true, hires: "boundary" }),
  };
}
