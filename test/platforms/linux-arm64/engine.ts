import { buildArm64Host, installArm64Godot } from "../../../scripts/platforms/linux-arm64.ts";
import { type GodotRun, runGodot, type RunOptions } from "../../support/godot/engine.ts";
import { installAddonWithHost } from "../addon.ts";

/** As `runGodot`, but in Godot for arm64 under qemu-user, after installing the arm64 host into `project`. */
export async function runArm64Godot(project: string, args?: string[], options?: RunOptions): Promise<GodotRun> {
  installAddonWithHost(project, await buildArm64Host());
  return runGodot(project, args, { ...options, program: await installArm64Godot() });
}
