import { readFileSync } from "node:fs";
import { findExportTemplates } from "./engine.ts";

/** An export_presets.cfg with one preset, "Game", on the real Linux templates. */
export async function createExportPreset({
  platform = "Linux",
  files = 'export_filter="all_resources"',
  options = "",
} = {}) {
  const { debug, release } = await findExportTemplates();
  return `[preset.0]\nname="Game"\nplatform="${platform}"\nrunnable=true\n${files}\ninclude_filter=""\nexclude_filter=""
[preset.0.options]\ncustom_template/debug="${debug}"\ncustom_template/release="${release}"\n${options}\n`;
}

/** The files of a .pck of Godot 4.5 or later, by path. */
export function readPack(path: string): Map<string, Buffer> {
  const pack = readFileSync(path);
  const readUint64 = (offset: number) => Number(pack.readBigUInt64LE(offset));
  const files = new Map<string, Buffer>();
  let offset = readUint64(32) + 4;
  for (let remaining = pack.readUInt32LE(readUint64(32)); remaining > 0; remaining--) {
    const nameEnd = offset + 4 + pack.readUInt32LE(offset);
    const start = readUint64(24) + readUint64(nameEnd);
    files.set(
      pack.toString("utf8", offset + 4, nameEnd).replaceAll("\0", ""),
      pack.subarray(start, start + readUint64(nameEnd + 8)),
    );
    offset = nameEnd + 36;
  }
  return files;
}

/** A game in GDScript alone. It moves an entity with a job, and prints which libraries the process has loaded. */
export const GDSCRIPT_GAME = {
  "main.tscn": `[gd_scene format=3]\n[ext_resource type="Script" path="res://main.gd" id="1"]\n[node name="Main" type="Node"]\nscript = ExtResource("1")\n`,
  "main.gd": `extends Node
func _ready():
	var ecs = get_node("/root/Ecs")
	var entity = ecs.spawn({"LocalTransform": {"pos": Vector3(1, 2, 3)}})
	ecs.add_job("lift", ["LocalTransform"], "(t) => { t.pos.y = 7; }")
	for _frame in 20:
		await get_tree().physics_frame
	print("at ", ecs.get_entity_pos(entity.x, entity.y), " of ", ecs.query(["LocalTransform"]).count())
	var maps = FileAccess.open("/proc/self/maps", FileAccess.READ)
	while not maps.eof_reached():
		print("mapped ", maps.get_line())
	get_tree().quit()
`,
};
export const MAIN_SCENE = '[application]\nrun/main_scene="res://main.tscn"\n';

/** The directories from which that game loaded the host and its libraries. */
export function findHostDirectories(stdout: string): string[] {
  const matches = stdout.matchAll(/^mapped [^/]*(\/.*)\/(libgodotecs|libnode|libuv|ecs[^/]*)\.so[\d.]*$/gm);
  return [...new Set(Array.from(matches, (match) => match[1]))];
}

/** No Node, no compiler and no cache. */
export const NO_TOOLS = { PATH: "", HOME: "/nonexistent", GODOTECS_CACHE: "/nonexistent", LD_LIBRARY_PATH: "" };
