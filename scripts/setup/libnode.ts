import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ensureCached, getCacheDirectory } from "./cache.ts";
import { findConda, installFromCondaForge, preserveLicences } from "./conda.ts";
import { installDebianLibnode } from "./debian-libnode.ts";
import { logProgress, SetupError } from "./errors.ts";
import { findGodot, isPrivateGodot } from "./godot.ts";
import { formatFailure } from "./programs.ts";

/** Older than the tools' Node, because Debian testing's libnode is the fallback. */
const MIN_NODE_VERSION = 22;
const CONDA_PREFIX = "libnode-26-1";
const HINT = `Install micromamba or conda and run the command again, or install the library and headers of Node ${MIN_NODE_VERSION} or later (libnode-dev) and, unless they are under /usr, set LIBNODE to their prefix.`;

export interface Libnode {
  /** The shared library. */
  library: string;
  /** Its directory, which also contains its dependencies when `isRelocatable`. */
  libraryDirectory: string;
  /** The directory of node.h. */
  includeDirectory: string;
  /** Whether a copy of it works on another machine, as conda-forge's does. */
  isRelocatable: boolean;
  /** Additional compiler arguments for the host. */
  hostFlags?: string[];
}

/** Node as a library: LIBNODE, else the system's, else a private install of conda-forge's or Debian's. */
export async function findLibnode(): Promise<Libnode> {
  const configured = process.env.LIBNODE;
  if (configured) {
    const libnode = findLibnodeIn(resolve(configured));
    if (libnode) return libnode;
    throw new SetupError(
      "E183",
      `LIBNODE is "${configured}", which has no include/node with a matching lib/libnode of Node ${MIN_NODE_VERSION} or later. Correct it, or unset it to have libnode installed.`,
    );
  }
  const system = findLibnodeIn("/usr/local") ?? findLibnodeIn("/usr");
  if (system) return system;
  const hasConda = findConda() || existsSync(join(getCacheDirectory(), CONDA_PREFIX));
  if (hasConda || !isPrivateGodot(await findGodot()))
    return findLibnodeIn(await ensureCached(CONDA_PREFIX, installLibnode))!;
  return findDebianLibnode();
}

/** A private install of Debian's libnode. `architecture` is a value of `process.arch`. */
export async function findDebianLibnode(architecture?: string): Promise<Libnode> {
  const { prefix, hostFlags } = await installDebianLibnode(architecture);
  return { ...findLibnodeIn(prefix)!, hostFlags };
}

function findLibnodeIn(prefix: string): Libnode | undefined {
  const includeDirectory = join(prefix, "include/node");
  const header = join(includeDirectory, "node_version.h");
  const lib = join(prefix, "lib");
  if (!existsSync(header) || !existsSync(lib)) return undefined;
  const text = readFileSync(header, "utf8");
  const readMacro = (name: string) => Number(new RegExp(`#define ${name} (\\d+)`).exec(text)?.[1]);
  if (!(readMacro("NODE_MAJOR_VERSION") >= MIN_NODE_VERSION)) return undefined;
  // Most Node installs have headers and no library, and headers of another version would crash the host.
  const abi = readMacro("NODE_MODULE_VERSION");
  const multiarch = readdirSync(lib).filter((name) => name.endsWith("-linux-gnu"));
  for (const libraryDirectory of [lib, `${lib}64`, ...multiarch.map((name) => join(lib, name))]) {
    const library = [`libnode.so.${abi}`, `libnode.${abi}.dylib`]
      .map((name) => join(libraryDirectory, name))
      .find(existsSync);
    if (library)
      return { library, libraryDirectory, includeDirectory, isRelocatable: existsSync(join(prefix, "conda-meta")) };
  }
  return undefined;
}

async function installLibnode(staging: string): Promise<void> {
  const installer = findConda();
  if (!installer) throw new SetupError("E183", `libnode is missing, and there is no tool to fetch it with. ${HINT}`);
  logProgress("Installing libnode from conda-forge (once; about 60 MB)");
  const result = await installFromCondaForge(installer, staging, ["nodejs=26"]);
  if (result.failed || !findLibnodeIn(staging)) {
    throw new SetupError(
      "E183",
      `Could not install libnode from conda-forge:\n${formatFailure(result)}\nCheck the network and run the command again, or set LIBNODE to the prefix of a libnode with headers.`,
    );
  }
  preserveLicences(staging);
}
