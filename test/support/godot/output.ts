import { stripVTControlCharacters } from "node:util";

const ERROR_START = /^(?=(?:SCRIPT |SHADER |USER |USER SCRIPT )?(?:ERROR|WARNING):|handle_crash:|Leaked instance:)/m;
// These describe the machine: a software GL driver, and a minimal system without ca-certificates.
const IGNORED_MESSAGE =
  /^WARNING: Could not set V-Sync mode|^ERROR: Cannot open X509CertificateMbedTLS file '\/etc\/ssl\//;

/** The errors, warnings, leaks and crashes in Godot's stderr, each with the lines that follow it. */
export function parseErrors(stderr: string): string[] {
  const [, ...entries] = `\n${stripVTControlCharacters(stderr)}`.split(ERROR_START);
  return entries.map((entry) => entry.trimEnd()).filter((entry) => !IGNORED_MESSAGE.test(entry));
}

export interface ExpectedError {
  text: string;
  count: number;
}

/** A failure message for each difference between `errors` and `expected`. */
export function compareErrors(errors: string[], expected: ExpectedError[]): string[] {
  let remaining = errors;
  const failures: string[] = [];
  for (const { text, count } of expected) {
    const matches = remaining.flatMap((error, index) => (error.includes(text) ? [index] : [])).slice(0, count);
    if (matches.length < count) failures.push(`Expected ${count} errors with "${text}", and got ${matches.length}`);
    remaining = remaining.filter((_, index) => !matches.includes(index));
  }
  return [...failures, ...remaining.map((error) => `Unexpected ${error}`)];
}
