import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { computeDigest, ensureCached, getCacheDirectory } from "./cache.ts";
import { canInstallFromDebian } from "./debian.ts";
import { logProgress, SetupError } from "./errors.ts";
import { installGodotPackages } from "./godot-packages.ts";
import { findProgram } from "./programs.ts";

const HINT = "Download Godot 4.5 or later from https://godotengine.org/download and set GODOT to its path.";

export interface ExportTemplates {
  debug: string;
  release: string;
}

/** The path of the Godot to use: GODOT, else a supported one on PATH, else a private install. */
export async function findGodot(): Promise<string> {
  const { GODOT } = process.env;
  if (GODOT) {
    const path = findProgram(GODOT);
    if (!path) throw new SetupError("E180", `GODOT is "${GODOT}", which is not a program. ${HINT}`);
    const error = await findVersionError(path);
    if (error) throw error;
    return path;
  }
  let firstError: SetupError | undefined;
  for (const path of ["godot", "godot4"].flatMap((name) => findProgram(name) ?? [])) {
    const error = await findVersionError(path);
    if (!error) return path;
    firstError ??= error;
  }
  if (!canInstallFromDebian()) throw firstError ?? new SetupError("E180", `Godot is not on PATH. ${HINT}`);
  if (firstError) logProgress("The Godot on PATH is not 4.5 or later, so a private one is used");
  return join(await installGodotPackages(), "usr/bin/godot");
}

/** Whether `godot` is the one that was installed into the cache. */
export function isPrivateGodot(godot: string): boolean {
  return godot.startsWith(join(getCacheDirectory(), "/"));
}

/** The Linux export templates, for a preset's `custom_template`. */
export async function findExportTemplates(): Promise<ExportTemplates> {
  const { GODOT_TEMPLATE_DEBUG: debug, GODOT_TEMPLATE_RELEASE: release } = process.env;
  if (debug && release) return { debug, release };
  if (canInstallFromDebian()) {
    const prefix = join(await installGodotPackages(), "usr/bin/godot-template");
    return { debug: `${prefix}-debug`, release: `${prefix}-release` };
  }
  throw new SetupError(
    "E180",
    "Godot's export templates are missing. Download them from https://godotengine.org/download and set GODOT_TEMPLATE_DEBUG and GODOT_TEMPLATE_RELEASE to their paths.",
  );
}

/** The environment in which `godot` finds those templates, for a preset that names none. */
export async function getExportEnvironment(godot: string): Promise<Record<string, string>> {
  const templates = await findExportTemplates();
  const [version] = /^[\d.]+[a-z]+\d*/.exec((await execa(godot, ["--version"])).stdout)!;
  const name = `export-data-${computeDigest([version, ...Object.values(templates)])}`;
  const dataDirectory = await ensureCached(name, async (staging) => {
    const directory = join(staging, "godot/export_templates", version);
    mkdirSync(directory, { recursive: true });
    for (const [kind, path] of Object.entries(templates)) {
      symlinkSync(path, join(directory, `linux_${kind}.${process.arch === "x64" ? "x86_64" : process.arch}`));
    }
  });
  return { XDG_DATA_HOME: dataDirectory };
}

/** The path of the QuickJS shell. */
export async function findQuickJs(): Promise<string> {
  if (canInstallFromDebian()) return join(await installGodotPackages(), "usr/bin/qjs");
  const path = findProgram("qjs");
  if (path) return path;
  throw new SetupError("E187", "The tests need QuickJS. Install QuickJS-ng, so that qjs is on PATH.");
}

async function findVersionError(path: string): Promise<SetupError | undefined> {
  const { stdout } = await execa(path, ["--version"], { reject: false, stdin: "ignore", timeout: 120_000 });
  const version = /^(\d+)\.(\d+)\.\S+/m.exec(stdout ?? "");
  if (!version) return new SetupError("E180", `${path} does not print a Godot version for --version. ${HINT}`);
  if (Number(version[1]) === 4 ? Number(version[2]) >= 5 : Number(version[1]) > 4) return undefined;
  return new SetupError("E181", `${path} is Godot ${version[1]}.${version[2]}, which is too old. ${HINT}`);
}
