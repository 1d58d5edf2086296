// A rename may delete its target and then fail, as Godot's does on Windows. So a complete save is first renamed to a
// pending path that loading checks, and then replaces the old file: at every step, one of the two paths has a complete
// save.

/** Each operation throws on failure. */
export interface FileOperations {
  exists(path: string): boolean;
  rename(from: string, to: string): void;
  remove(path: string): void;
}

function getPendingPath(path: string): string {
  return `${path}.pending`;
}

/** Moves the complete file `temporaryPath` to `path`. After an error, `recoverFile` finds the old save or the new. */
export function commitFile(files: FileOperations, temporaryPath: string, path: string): void {
  const pendingPath = getPendingPath(path);
  // The pending file of an interrupted save may be the only one, and the next rename would delete it.
  if (isInterrupted(files, path)) files.rename(pendingPath, path);
  files.rename(temporaryPath, pendingPath);
  try {
    files.rename(pendingPath, path);
  } catch (error) {
    const [hasPending, hasTarget] = [files.exists(pendingPath), files.exists(path)];
    // Another process that saves to the same path has completed the replacement.
    if (hasTarget && !hasPending) return;
    if (hasTarget) files.remove(pendingPath);
    throw error;
  }
}

/** Completes an interrupted replacement of `path`, and returns the path to read. */
export function recoverFile(files: FileOperations, path: string): string {
  if (!isInterrupted(files, path)) return path;
  try {
    files.rename(getPendingPath(path), path);
    return path;
  } catch {
    return getPendingPath(path);
  }
}

function isInterrupted(files: FileOperations, path: string): boolean {
  return !files.exists(path) && files.exists(getPendingPath(path));
}
