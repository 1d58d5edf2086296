// Downloads Debian packages with a private apt state. The system's packages and apt sources stay unchanged, and root
// is not needed.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa, ExecaError } from "execa";
import { logProgress, SetupError } from "./errors.ts";
import { findProgram, formatFailure } from "./programs.ts";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

export interface DebianArchitecture {
  /** As dpkg names it. */
  name: string;
  triplet: string;
  /** The file name of the dynamic loader. */
  loader: string;
}

/** By `process.arch`. */
export const ARCHITECTURES: Record<string, DebianArchitecture> = {
  x64: { name: "amd64", triplet: "x86_64-linux-gnu", loader: "ld-linux-x86-64.so.2" },
  arm64: { name: "arm64", triplet: "aarch64-linux-gnu", loader: "ld-linux-aarch64.so.1" },
};

export interface DebianSource {
  /** "testing" by default. */
  suite?: string;
  /** A key of `ARCHITECTURES`; this machine's by default. */
  architecture?: string;
}

export interface DebianRequest extends DebianSource {
  packages: readonly string[];
  /** Names the download in the progress output. */
  description: string;
}

export function canInstallFromDebian(): boolean {
  return process.arch in ARCHITECTURES && existsSync(KEYRING) && ["apt-get", "dpkg-deb"].every(findProgram);
}

/** The suite that this machine runs, such as "bookworm". */
export function getSystemSuite(): string {
  return /^VERSION_CODENAME="?(\w+)/m.exec(readFileSync("/etc/os-release", "utf8"))?.[1] ?? "stable";
}

/** The directory of the shared libraries of packages that were unpacked into `root`. */
export function getLibraryDirectory(root: string, architecture: string = process.arch): string {
  return join(root, "usr/lib", ARCHITECTURES[architecture].triplet);
}

/** Unpacks the packages and all their dependencies into `staging`. The downloads go beside it. */
export async function unpackDebianPackages(request: DebianRequest, staging: string): Promise<void> {
  await unpackArchives(await downloadDebianPackages(request, dirname(staging)), staging);
}

export async function unpackArchives(archives: readonly string[], directory: string): Promise<void> {
  for (const archive of archives) await execa("dpkg-deb", ["-x", archive, directory]);
}

/** Downloads the packages and all their dependencies into `workspace`. Returns the paths of the .deb files. */
export async function downloadDebianPackages(request: DebianRequest, workspace: string): Promise<string[]> {
  const { runApt, archiveDirectory } = await createApt("deb", request, workspace);
  logProgress(`Downloading ${request.description}`);
  await runApt("install", "--download-only", "--no-install-recommends", ...request.packages);
  const names = readdirSync(archiveDirectory).filter((name) => name.endsWith(".deb"));
  logProgress(`Unpacking ${names.length} packages`);
  return names.map((name) => join(archiveDirectory, name));
}

/** Downloads a source package into `workspace`. Returns the paths of its .dsc file and its tarballs. */
export async function downloadDebianSource(
  request: DebianSource & { name: string },
  workspace: string,
): Promise<string[]> {
  const { runApt, archiveDirectory } = await createApt("deb-src", request, workspace);
  logProgress(`Downloading the source of ${request.name}`);
  await runApt("source", "--download-only", request.name);
  const names = readdirSync(archiveDirectory).filter((name) => /\.dsc$|\.tar\./.test(name));
  return names.map((name) => join(archiveDirectory, name));
}

/** Reports a failed apt or dpkg command in `install` as the error `code`, with `hint` as the alternative to a retry. */
export async function withInstallErrors<T>(
  { code, label, hint }: { code: string; label: string; hint: string },
  install: () => Promise<T>,
): Promise<T> {
  try {
    return await install();
  } catch (error) {
    if (!(error instanceof ExecaError)) throw error;
    throw new SetupError(
      code,
      `Could not install ${label} from Debian's packages:\n${formatFailure(error)}\nCheck the network and run the command again. ${hint}`,
    );
  }
}

async function createApt(type: "deb" | "deb-src", source: DebianSource, workspace: string) {
  const { suite = "testing", architecture = process.arch } = source;
  const { name: architectureName } = ARCHITECTURES[architecture];
  mkdirSync(workspace, { recursive: true });
  const state = mkdtempSync(join(workspace, "apt-"));
  const inState = (name: string): string => join(state, name);
  for (const name of ["lists/partial", "archives/partial", "empty"]) mkdirSync(inState(name), { recursive: true });
  writeFileSync(inState("status"), "");
  const attributes = `[arch=${architectureName} signed-by=${KEYRING}]`;
  writeFileSync(inState("sources.list"), `${type} ${attributes} ${await getMirror()} ${suite} main\n`);
  // The machine's hooks are for its own packages; its proxy settings still apply.
  const hooks = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"].map((hook) => `#clear APT::Update::${hook};\n`);
  writeFileSync(inState("apt.conf"), hooks.join(""));
  const options = Object.entries({
    "Dir::State": state,
    "Dir::State::lists": inState("lists"),
    "Dir::State::status": inState("status"),
    "Dir::Cache": state,
    "Dir::Cache::archives": inState("archives"),
    "Dir::Etc::sourcelist": inState("sources.list"),
    "Dir::Etc::sourceparts": inState("empty"),
    "Dir::Etc::preferences": inState("status"),
    "Dir::Etc::preferencesparts": inState("empty"),
    "APT::Architecture": architectureName,
    "APT::Architectures": architectureName,
    "APT::Default-Release": "",
    "APT::Update::Error-Mode": "any",
    "Acquire::Languages": "none",
    "Acquire::Retries": "3",
  }).flatMap(([name, value]) => ["-o", `${name}=${value}`]);
  const archiveDirectory = inState("archives");
  const runApt = (...args: string[]) =>
    execa("apt-get", ["-c", inState("apt.conf"), ...options, "-q", "-y", ...args], { cwd: archiveDirectory });

  logProgress(`Reading the package list of Debian ${suite}`);
  await runApt("update");
  return { runApt, archiveDirectory };
}

/** The URI of the main Debian archive in this machine's apt sources. */
async function getMirror(): Promise<string> {
  const { stdout } = await execa("apt-get", ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]);
  const uri = stdout.split("\n").find((line) => /\/debian\/?$|debian\.list\/?$/.test(line));
  if (uri) return uri;
  throw new SetupError(
    "E182",
    "Cannot install the missing tools, because apt has no Debian mirror on this machine. Add one, or install the tools that docs/internals/contributing.md lists.",
  );
}
