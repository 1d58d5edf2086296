// The fallback libnode, for a machine with no conda. It needs the C library of Debian's testing suite, so only
// the private Godot can load it, and it cannot be shipped.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureCached } from "./cache.ts";
import { getLibraryDirectory, unpackDebianPackages, withInstallErrors } from "./debian.ts";
import { runPatchelf } from "./godot-packages.ts";
import { ROOT } from "./paths.ts";

// The path is compiled into the library, so its replacement must have the same length.
const SYSTEM_SCRIPTS = "/usr/share/nodejs/";
const DESCRIPTOR = 987;
const PRIVATE_SCRIPTS = `/proc/self/fd/${DESCRIPTOR}/`;

/** Returns its prefix, and the compiler arguments that the host needs to use it. */
export async function installDebianLibnode(
  architecture: string = process.arch,
): Promise<{ prefix: string; hostFlags: string[] }> {
  const root = await ensureCached(`debian-libnode-2-${architecture}`, (staging) =>
    unpackLibnode(staging, architecture),
  );
  const hostFlags = [
    `-DSCRIPTS_DIRECTORY=${JSON.stringify(join(root, SYSTEM_SCRIPTS))}`,
    `-DSCRIPTS_DESCRIPTOR=${DESCRIPTOR}`,
    join(ROOT, "src/host/debian/scripts_directory.cpp"),
    "-Xlinker",
    `-rpath=${getLibraryDirectory(root, architecture)}`,
  ];
  return { prefix: join(root, "usr"), hostFlags };
}

async function unpackLibnode(staging: string, architecture: string): Promise<void> {
  await withInstallErrors({ code: "E183", label: "libnode", hint: "Alternatively, install micromamba or conda." }, () =>
    unpackDebianPackages(
      { packages: ["libnode-dev"], architecture, description: "libnode (once; about 50 MB)" },
      staging,
    ),
  );
  const directory = getLibraryDirectory(staging, architecture);
  const path = join(
    directory,
    readdirSync(directory).find((name) => /^libnode\.so\.\d+$/.test(name))!,
  );
  writeFileSync(path, readFileSync(path, "latin1").replaceAll(SYSTEM_SCRIPTS, PRIVATE_SCRIPTS), "latin1");
  // Its RUNPATH would disable the host's RPATH, which unlike RUNPATH takes precedence over LD_LIBRARY_PATH.
  await runPatchelf("--remove-rpath", path);
}
