import { copyFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { buildHost } from "../../scripts/build-host.ts";
import { getCacheDirectory } from "../../scripts/setup/cache.ts";
import { installGodotPackages } from "../../scripts/setup/godot-packages.ts";
import { runGodot, createScratchProject } from "../support/godot/engine.ts";
import { GDSCRIPT_GAME, MAIN_SCENE, findHostDirectories } from "../support/godot/exports.ts";

test("with no conda, the host is built on Debian's libnode, and runs a game", async () => {
  const project = await createScratchProject({ files: GDSCRIPT_GAME, settings: MAIN_SCENE });
  // A cache with Godot in it and no libnode from conda-forge. It is kept, so that Debian's is fetched once.
  const [tools, cache] = [await installGodotPackages(), join(getCacheDirectory(), "without-conda")];
  const linked = join(cache, basename(tools));
  mkdirSync(cache, { recursive: true });
  if (!existsSync(linked)) symlinkSync(tools, linked);
  const hasConda = (directory: string) =>
    ["micromamba", "mamba", "conda"].some((name) => existsSync(join(directory, name)));
  const directories = process.env.PATH!.split(delimiter).filter((directory) => !hasConda(directory));
  const program = join(linked, "usr/bin/godot");
  const env = { GODOTECS_CACHE: cache, PATH: directories.join(delimiter), GODOT: program, LIBNODE: "" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { tag, library } = await buildHost().finally(() => vi.unstubAllEnvs());

  copyFileSync(library, join(project, "addons/godotecs/bin", tag, basename(library)));
  const { errors, exitError, stdout } = await runGodot(project, [], { program });
  expect([errors, exitError]).toEqual([[], undefined]);
  expect(stdout).toContain("at (1.0, 7.0, 3.0) of 1");
  expect(findHostDirectories(stdout)).toContainEqual(expect.stringContaining("debian-libnode"));
});
