/**
 * Collects exceptions from user code so that an operation can complete and leave the world consistent, then rethrows
 * the first.
 */
export class ErrorCollector {
  private errors: unknown[] = [];

  add(error: unknown): void {
    this.errors.push(error);
  }

  /** Calls `callback`, and collects any exception. */
  tryCall(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.add(error);
    }
  }

  throwFirst(): void {
    if (this.errors.length === 0) return;
    const [first] = this.errors;
    this.errors = [];
    throw first;
  }
}
