/** An error in the machine's configuration or the arguments. `runCommand` prints its message without a stack trace. */
export class SetupError extends Error {
  /** A row of docs/reference/errors.md. */
  readonly code: string;

  constructor(code: string, message: string) {
    super(`${code}: ${message}`);
    this.name = "SetupError";
    this.code = code;
  }
}

/** The `code` of a system error, such as "ENOENT", or of a `SetupError`. */
export function getErrorCode(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code);
}

/** Progress goes to stderr, so that a command's own output can be piped. */
export function logProgress(message: string): void {
  console.error(`[godotecs] ${message}`);
}

/** Runs a script's `main`, which may return the exit code. */
export async function runCommand(main: () => Promise<number | void>): Promise<void> {
  try {
    process.exitCode = (await main()) ?? 0;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
