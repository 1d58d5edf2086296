// Godot and the host for Linux on arm64, and the emulator that runs them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildHost } from "../build-host.ts";
import type { Host } from "../host/compile.ts";
import { computeDigest, ensureCached } from "../setup/cache.ts";
import { canInstallFromDebian, unpackDebianPackages, withInstallErrors } from "../setup/debian.ts";
import { SetupError } from "../setup/errors.ts";
import { findDebianLibnode } from "../setup/libnode.ts";
import { installSystemPackages } from "../setup/system-packages.ts";
import { makeSymlinksRelative } from "../setup/tools.ts";
import { installTrixieTools, quoteForShell } from "./trixie-tools.ts";

const COMPILER = "aarch64-linux-gnu-g++";

/** Cross-compiles the host as a checkout on arm64 Debian builds it: against Debian's libnode. */
export async function buildArm64Host(): Promise<Host> {
  const root = await installFromDebian("the compiler for arm64", () =>
    installSystemPackages({
      name: "g++-arm64-1",
      packages: ["g++-aarch64-linux-gnu"],
      wrappers: { [COMPILER]: { args: '--sysroot="$root"' } },
      patch: makeSymlinksRelative,
    }),
  );
  const compiler = join(root, "wrappers", COMPILER);
  return buildHost({ architecture: "arm64", compiler, libnode: await findDebianLibnode("arm64"), sanitize: false });
}

/** Installs Godot for arm64 and qemu-user, once. Returns the path of a script that runs that Godot. */
export async function installArm64Godot(): Promise<string> {
  const request = { packages: ["godot"], architecture: "arm64", description: "Godot for arm64 (once; about 150 MB)" };
  const root = await installFromDebian("Godot for arm64", () =>
    ensureCached("debian-arm64-godot-2", async (staging) => {
      await unpackDebianPackages(request, staging);
      makeSymlinksRelative(staging);
    }),
  );
  const qemu = await installTrixieTools("qemu-user-1", { packages: ["qemu-user"], label: "qemu-user" });
  // -L makes qemu look for the loader and the libraries below `root`.
  const command = [join(qemu, "usr/bin/qemu-aarch64"), "-L", root, join(root, "usr/bin/godot")].map(quoteForShell);
  const launcher = await ensureCached(`arm64-godot-launcher-${computeDigest(command)}`, async (staging) => {
    mkdirSync(staging);
    writeFileSync(join(staging, "godot"), `#!/bin/sh\nexec ${command.join(" ")} "$@"\n`, { mode: 0o755 });
  });
  return join(launcher, "godot");
}

function installFromDebian(label: string, install: () => Promise<string>): Promise<string> {
  const hint = "It requires Debian 12 or later.";
  if (!canInstallFromDebian()) throw new SetupError("E227", `Cannot install ${label} on this machine. ${hint}`);
  return withInstallErrors({ code: "E227", label, hint }, install);
}
