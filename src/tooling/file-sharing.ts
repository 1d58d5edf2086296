import { readFileSync } from "node:fs";

/** The errors with which Windows rejects an operation on a file that another process has open. */
const SHARING_ERRORS = ["EBUSY", "EPERM", "EACCES"];
const SHARING_TIMEOUT_MS = 5000;
const RETRY_DELAY_MS = 20;

export function isSharingError(error: unknown): boolean {
  return process.platform === "win32" && SHARING_ERRORS.includes((error as NodeJS.ErrnoException).code!);
}

/** Runs `operation`, and retries while another process has the file open: Godot and virus scanners do so briefly. */
export function retryWhileInUse<T>(operation: () => T): T {
  for (const deadline = performance.now() + SHARING_TIMEOUT_MS; ;) {
    try {
      return operation();
    } catch (error) {
      if (!isSharingError(error) || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_DELAY_MS);
    }
  }
}

export function readFile(path: string): Buffer {
  return retryWhileInUse(() => readFileSync(path));
}
