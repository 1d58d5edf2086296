import { type FSWatcher, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";

const DEBOUNCE_MS = 2;
/** An editor saves a file in several steps, between which it may be empty or missing. */
const INCOMPLETE_DEBOUNCE_MS = 100;

/** Reports changes to a set of files. It watches their directories, because saving often replaces a file. */
export class FileWatcher {
  private readonly onChange: () => void;
  private readonly watchers = new Map<string, FSWatcher>();
  /** In lower case: on Windows and macOS, an import may differ in case from the name in an event. */
  private files = new Set<string>();
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(onChange: () => void) {
    this.onChange = onChange;
  }

  /** Replaces the set of watched files. */
  setFiles(files: readonly string[]): void {
    this.files = new Set(files.map((file) => file.toLowerCase()));
    const directories = new Set(files.map((file) => dirname(file)));
    // On Windows, a watcher keeps its directory's ancestors from being renamed or deleted.
    for (const directory of this.watchers.keys()) if (!directories.has(directory)) this.unwatchDirectory(directory);
    for (const directory of directories) if (!this.watchers.has(directory)) this.watchDirectory(directory);
  }

  close(): void {
    clearTimeout(this.timer);
    this.setFiles([]);
  }

  private watchDirectory(directory: string): void {
    try {
      const watcher = watch(directory, { persistent: false }, (_, name) =>
        this.handleEvent(join(directory, name ?? "")),
      );
      watcher.on("error", () => this.unwatchDirectory(directory));
      this.watchers.set(directory, watcher);
    } catch {
      // The system's limit on watches is reached. esbuild's polling still detects the change.
    }
  }

  private unwatchDirectory(directory: string): void {
    this.watchers.get(directory)?.close();
    this.watchers.delete(directory);
  }

  private handleEvent(file: string): void {
    if (!this.files.has(file.toLowerCase())) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.onChange, hasData(file) ? DEBOUNCE_MS : INCOMPLETE_DEBOUNCE_MS);
  }
}

function hasData(file: string): boolean {
  try {
    return statSync(file).size > 0;
  } catch {
    // It is missing, or on Windows, its deletion is pending.
    return false;
  }
}
