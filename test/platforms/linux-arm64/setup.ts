import { buildArm64Host, installArm64Godot } from "../../../scripts/platforms/linux-arm64.ts";

export async function installTools(): Promise<void> {
  await installArm64Godot();
  await buildArm64Host();
}
