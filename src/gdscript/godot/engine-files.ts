import { DirAccess, FileAccess } from "godot";
import type { FileOperations } from "../../serialization/file-replacement.ts";

export const ENGINE_FILES: FileOperations = {
  exists: (path) => FileAccess.file_exists(path),
  rename(from, to) {
    const error = DirAccess.rename_absolute(from, to);
    if (error !== 0) throw new Error(`renaming ${JSON.stringify(from)} failed with Godot error ${error}`);
  },
  remove: (path) => void DirAccess.remove_absolute(path),
};
