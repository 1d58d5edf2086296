// Debian's testing suite has Godot 4, its export templates and QuickJS. They are unpacked with that suite's C library.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ensureCached } from "./cache.ts";
import { ARCHITECTURES, getLibraryDirectory, unpackDebianPackages, withInstallErrors } from "./debian.ts";

const PROGRAMS = ["godot", "godot-template-debug", "godot-template-release", "qjs"];

/** Returns the root of the unpacked packages, installing them on first use. */
export function installGodotPackages(): Promise<string> {
  const hint = "Alternatively, set GODOT to the path of Godot 4.5 or later.";
  const description = "Godot, its export templates and QuickJS (once; about 250 MB)";
  return ensureCached("debian-1", (staging, destination) =>
    withInstallErrors({ code: "E182", label: "Godot", hint }, async () => {
      await unpackDebianPackages({ packages: [...PROGRAMS, "patchelf"], description }, staging);
      await relocatePrograms(staging, destination);
    }),
  );
}

/** Runs the patchelf that is installed with Godot. */
export async function runPatchelf(...args: string[]): Promise<void> {
  await runPatchelfIn(await installGodotPackages(), ...args);
}

function runPatchelfIn(root: string, ...args: string[]) {
  const libraries = getLibraryDirectory(root);
  const loader = join(libraries, ARCHITECTURES[process.arch].loader);
  return execa(loader, ["--library-path", libraries, join(root, "usr/bin/patchelf"), ...args]);
}

/** Points the programs in `staging` at the loader and libraries that will be in `destination`. */
async function relocatePrograms(staging: string, destination: string): Promise<void> {
  const libraries = getLibraryDirectory(destination);
  const loader = join(libraries, ARCHITECTURES[process.arch].loader);
  // RPATH, unlike RUNPATH, also applies to the libraries' own dependencies.
  const rpath = `${libraries}:${join(libraries, "pulseaudio")}`;
  for (const name of PROGRAMS) {
    const program = join(staging, "usr/bin", name);
    await runPatchelfIn(staging, "--set-interpreter", loader, program);
    await runPatchelfIn(staging, "--force-rpath", "--set-rpath", rpath, program);
  }
  for (const name of readdirSync(getLibraryDirectory(staging))) {
    if (!/^libpulse.*\.so\.\d+\.\d+/.test(name)) continue;
    await runPatchelfIn(staging, "--remove-rpath", join(getLibraryDirectory(staging), name));
  }
}
