import { mkdirSync, realpathSync, statSync } from "node:fs";
import { execa } from "execa";
import { computeDigest, ensureCached } from "../setup/cache.ts";
import { SetupError } from "../setup/errors.ts";
import { findGodot } from "../setup/godot.ts";
import { formatFailure } from "../setup/programs.ts";

/** Returns the cache directory with this Godot's gdextension_interface.h and extension_api.json. */
export async function dumpGodotApi(): Promise<string> {
  const godot = realpathSync(await findGodot());
  const { size, mtimeMs } = statSync(godot);
  return ensureCached(`godot-api-${computeDigest([godot, `${size} ${mtimeMs}`])}`, async (staging) => {
    mkdirSync(staging);
    const args = ["--headless", "--dump-gdextension-interface", "--dump-extension-api"];
    const result = await execa(godot, args, { cwd: staging, reject: false, timeout: 120_000 });
    if (result.failed) {
      throw new SetupError(
        "E220",
        `Godot could not write its API:\n${formatFailure(result)}\nSet GODOT to an editor build.`,
      );
    }
  });
}
