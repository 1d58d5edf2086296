// A build's result: as text for people, and as a line of JSON for the editor.
import { resolve } from "node:path";
import type { Message } from "esbuild";
import { EcsError } from "../../core/errors.ts";
import type { Explanation } from "../explanation.ts";
import { isSharingError } from "../file-sharing.ts";
import type { Project } from "./project.ts";

export interface Diagnostic {
  readonly code: string;
  readonly message: string;
  /** A res:// path; empty, with line 0, where the error has no source location. Lines and columns count from 1. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface BuildReport {
  readonly ok: boolean;
  readonly bundle: string;
  /** False where the bundle on disk is what it was before. */
  readonly changed: boolean;
  readonly ms: number;
  readonly errors: Diagnostic[];
  readonly warnings: Diagnostic[];
  readonly explain?: Explanation[];
}

const NO_LOCATION = { file: "", line: 0, column: 0 };

/** Converts an `EcsError` or a file system error. Any other error is a bug, and is rethrown with its stack trace. */
export function convertError(error: unknown): Diagnostic {
  if (error instanceof EcsError)
    return { code: error.code, message: error.message.replace(/^E\d+: /, ""), ...NO_LOCATION };
  if (!(error instanceof Error && "syscall" in error)) throw error;
  const hint = isSharingError(error)
    ? "The file is open in another program, or is read-only. Close that program, and try again."
    : "Check the path, its permissions and the free space.";
  return { code: "E158", message: `${error.message}. ${hint}`, ...NO_LOCATION };
}

export function convertEsbuildMessage(
  { text, location, notes }: Message,
  project: Project,
  fallbackCode: string,
): Diagnostic {
  // The compiler's errors contain their source location, as they do at run time.
  const [, code = fallbackCode, file, line, rest] = /^(?:(E\d+): (?:(.+?):(\d+): )?)?([^]*)$/.exec(text)!;
  const message = [rest, ...notes.filter((note) => !note.location).map((note) => note.text)].join(". ");
  if (file && Number(line) !== location?.line) {
    return { code, message, file: project.toResourcePath(resolve(file)), line: Number(line), column: 1 };
  }
  if (!location) return { code, message, ...NO_LOCATION };
  // esbuild counts bytes.
  const column = Buffer.from(location.lineText).subarray(0, location.column).toString().length + 1;
  return { code, message, file: project.toResourcePath(location.file), line: location.line, column };
}

export function createFailureReport(error: unknown): BuildReport {
  return { ok: false, bundle: "", changed: false, ms: 0, errors: [convertError(error)], warnings: [] };
}

function stripScheme(file: string): string {
  return file.replace("res://", "");
}

export function formatDiagnostic({ code, message, file, line, column }: Diagnostic): string {
  return `${file && `${stripScheme(file)}:${line}:${column}: `}${code && `${code}: `}${message}`;
}

export function printReport(report: BuildReport, asJson = false): void {
  if (asJson) return console.log(JSON.stringify(report));
  for (const warning of report.warnings) console.error(`Warning: ${formatDiagnostic(warning)}`);
  for (const error of report.errors) console.error(formatDiagnostic(error));
  for (const { file, line, kind, outcome, reason } of report.explain ?? []) {
    console.log(`${stripScheme(file)}:${line}: ${kind} -> ${outcome}: ${reason}`);
  }
  if (report.explain?.length === 0) console.log("The game has no loops over queries and no jobs.");
  const bundle = stripScheme(report.bundle);
  if (report.ok) console.log(report.changed ? `Built ${bundle} in ${report.ms} ms` : `${bundle} is up to date`);
  else if (bundle) console.error(`The build failed, and ${bundle} was left as it was.`);
}
