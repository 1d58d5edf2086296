// Private installs of packages from the suite that this machine runs. They use the system's C library, so they work
// with any Godot, and the compiler's output runs wherever that of the system's compiler would.
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ensureCached } from "./cache.ts";
import { ARCHITECTURES, downloadDebianPackages, getSystemSuite, unpackArchives } from "./debian.ts";

export interface SystemPackages {
  /** Names the cache entry. Change it when `packages` or `patch` changes. */
  name: string;
  packages: readonly string[];
  /**
   * The programs in usr/bin that get a wrapper, each with a shell command prefix that may use `$root`: variable
   * assignments, and arguments to pass first.
   */
  wrappers?: Record<string, { variables?: string; args?: string }>;
  /** Edits the unpacked files. */
  patch?: (root: string) => void;
}

/**
 * Returns the root of the unpacked packages, installing them on first use. `ROOT/libraries` is the value for
 * LD_LIBRARY_PATH, and `ROOT/wrappers/NAME` runs a program with it.
 */
export function installSystemPackages({ name, packages, wrappers = {}, patch }: SystemPackages): Promise<string> {
  const suite = getSystemSuite();
  return ensureCached(`${suite}-${name}`, async (staging) => {
    const description = `${packages.join(", ")} (once)`;
    const archives = await downloadDebianPackages({ packages, suite, description }, dirname(staging));
    // The C library is unpacked for the linker only. It must not be loaded: it has to match the system's loader.
    const { libc = [], other = [] } = Object.groupBy(archives, (path) =>
      basename(path).startsWith("libc6_") ? "libc" : "other",
    );
    await unpackArchives(other, staging);
    linkLibraries(staging);
    await unpackArchives(libc, staging);
    writeWrappers(staging, wrappers);
    patch?.(staging);
  });
}

function linkLibraries(root: string): void {
  const { triplet } = ARCHITECTURES[process.arch];
  const links = join(root, "libraries");
  mkdirSync(links);
  for (const directory of [join(root, "usr/lib", triplet), join(root, "lib", triplet)].filter(existsSync)) {
    for (const name of readdirSync(directory)) {
      if (/\.so\.\d|-[\w.]+\.so$/.test(name)) symlinkSync(relative(links, join(directory, name)), join(links, name));
    }
  }
}

function writeWrappers(root: string, wrappers: NonNullable<SystemPackages["wrappers"]>): void {
  mkdirSync(join(root, "wrappers"));
  for (const [name, { variables = "", args = "" }] of Object.entries(wrappers)) {
    const script = `#!/bin/sh
root=\${0%/wrappers/*}
export LD_LIBRARY_PATH="$root/libraries" PATH="$PATH:$root/usr/bin" ${variables}
exec "$root/usr/bin/${name}" ${args} "$@"
`;
    writeFileSync(join(root, "wrappers", name), script, { mode: 0o755 });
  }
}
