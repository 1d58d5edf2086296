import { buildWindowsHost } from "../../../scripts/host/windows.ts";
import { installWindowsEsbuild } from "../../../scripts/platforms/windows-esbuild.ts";
import { getWindowsGodot, getWindowsTemplate } from "../../../scripts/platforms/windows-godot.ts";
import { installWine } from "../../../scripts/platforms/wine.ts";

export async function installTools(): Promise<void> {
  await installWine();
  await buildWindowsHost();
  await installWindowsEsbuild();
  await getWindowsGodot();
  await getWindowsTemplate();
}
