import { Engine } from "godot";
import { activeWorld, plainCallable } from "godotecs/godot";

const snapshots = [];
const functions = {
  snapshot: () => snapshots.push(activeWorld().snapshot()) - 1,
  restore: (index) => activeWorld().restore(snapshots[index]),
  checksum: () => activeWorld().checksum(),
};
for (const [name, fn] of Object.entries(functions)) Engine.set_meta(name, plainCallable(fn));
