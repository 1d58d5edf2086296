import { World, field, singleton } from "godotecs";
import { saveWorldTo } from "godotecs/godot";
import { ENGINE_FILES } from "../../../src/gdscript/godot/engine-files.ts";
import { commitFile } from "../../../src/serialization/file-replacement.ts";
import { replay } from "../replay.ts";

World.default.setSingleton(singleton("Replay", { checksums: field.string() }), { checksums: replay().join(" ") });

// Leaves the files of a save that was interrupted at each step of a rename that deletes its target and then moves.
const Slot = singleton("Slot", { label: field.string() });
for (let lastStep = 0; lastStep <= 4; lastStep++) {
  const path = `user://interrupted-${lastStep}.save`;
  for (const [label, target] of [
    ["old", path],
    ["new", `${path}.draft`],
  ]) {
    World.default.setSingleton(Slot, { label });
    saveWorldTo(World.default, target);
  }
  let stepCount = 0;
  const runStep = (operation) => {
    if (stepCount++ >= lastStep) throw new Error("interrupted");
    operation();
  };
  const rename = (from, to) => {
    runStep(() => ENGINE_FILES.exists(to) && ENGINE_FILES.remove(to));
    runStep(() => ENGINE_FILES.rename(from, to));
  };
  try {
    commitFile(
      { ...ENGINE_FILES, rename, remove: (target) => runStep(() => ENGINE_FILES.remove(target)) },
      `${path}.draft`,
      path,
    );
  } catch (error) {
    if (error.message !== "interrupted") throw error;
  }
}
