import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findProgram } from "./programs.ts";

const PRESERVED_LICENCES = "share/package-licenses";

export interface CondaPackage {
  name: string;
  version: string;
  license: string;
  /** Relative to the prefix. */
  files: string[];
  licenceDirectory: string | undefined;
}

export function findConda(): string | undefined {
  return ["micromamba", "mamba", "conda"].map(findProgram).find(Boolean);
}

/** Installs `packages` from conda-forge into a new `prefix`. Returns the installer's result, even if it failed. */
export function installFromCondaForge(installer: string, prefix: string, packages: readonly string[]) {
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  // The installer's own root may belong to another user, so its downloads go beside the prefix.
  const downloads = `${prefix}-downloads`;
  const env = { MAMBA_ROOT_PREFIX: downloads, CONDA_PKGS_DIRS: join(downloads, "pkgs") };
  return execa(installer, [...args, ...packages], { env, reject: false, stdin: "ignore" });
}

export function listCondaPackages(prefix: string): CondaPackage[] {
  const records = readdirSync(join(prefix, "conda-meta")).filter((name) => name.endsWith(".json"));
  return records.map((file) => {
    const record = JSON.parse(readFileSync(join(prefix, "conda-meta", file), "utf8"));
    const candidates = [
      join(prefix, PRESERVED_LICENCES, record.name),
      join(record.extracted_package_dir, "info/licenses"),
    ];
    return { ...record, licenceDirectory: candidates.find(existsSync) };
  });
}

/** Copies the packages' licences into `prefix`: conda leaves them with the downloads, which are deleted. */
export function preserveLicences(prefix: string): void {
  for (const { name, licenceDirectory } of listCondaPackages(prefix)) {
    if (licenceDirectory) cpSync(licenceDirectory, join(prefix, PRESERVED_LICENCES, name), { recursive: true });
  }
}
