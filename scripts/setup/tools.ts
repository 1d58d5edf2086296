// The command-line tools that the build and the tests run.
import { lstatSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { canInstallFromDebian, withInstallErrors } from "./debian.ts";
import { SetupError } from "./errors.ts";
import { findProgram } from "./programs.ts";
import { installSystemPackages, type SystemPackages } from "./system-packages.ts";

const TOOL_PACKAGES: (SystemPackages & { code: string })[] = [
  {
    code: "E184",
    name: "g++-1",
    packages: ["g++"],
    wrappers: { "g++": { args: '--sysroot="$root"' }, strip: {}, objdump: {} },
    patch: makeSymlinksRelative,
  },
  { code: "E179", name: "clang-19-1", packages: ["clang-19", "lld-19"], wrappers: { "clang-19": {} } },
  {
    code: "E192",
    name: "git-1",
    packages: ["git"],
    wrappers: {
      git: {
        variables: 'GIT_EXEC_PATH="$root/usr/lib/git-core" GIT_TEMPLATE_DIR="$root/usr/share/git-core/templates"',
      },
    },
  },
];

export type ToolName = "g++" | "strip" | "objdump" | "clang-19" | "git";

/** The path of a tool: the one on PATH, else a private install. */
export async function findTool(name: ToolName): Promise<string> {
  return findProgram(name) ?? installTool(name);
}

/** The path of a private install of a tool from Debian's packages. */
async function installTool(name: ToolName): Promise<string> {
  const tool = TOOL_PACKAGES.find(({ wrappers }) => name in wrappers!)!;
  const hint = `Install ${tool.packages.join(" and ")}, so that ${name} is on PATH.`;
  if (!canInstallFromDebian()) throw new SetupError(tool.code, `${name} was not found. ${hint}`);
  const root = await withInstallErrors({ code: tool.code, label: name, hint }, () => installSystemPackages(tool));
  return join(root, "wrappers", name);
}

/** The C++ compiler: CXX, else the first of the usual names on PATH, else a private install. */
export async function findCompiler(): Promise<string> {
  const { CXX } = process.env;
  const path = (CXX ? [CXX] : ["c++", "g++", "clang++"]).map(findProgram).find(Boolean);
  if (path) return path;
  if (!CXX && canInstallFromDebian()) return installTool("g++");
  const cause = CXX ? `CXX is "${CXX}", which is not a program.` : "No C++ compiler is on PATH.";
  throw new SetupError("E184", `${cause} Install one for C++20 (on Debian: apt install g++), or set CXX to its path.`);
}

/** A sysroot's absolute symlinks would resolve to the system's files, which may be missing. */
export function makeSymlinksRelative(root: string): void {
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isSymbolicLink() || !isAbsolute(readlinkSync(path))) continue;
    const target = join(root, readlinkSync(path));
    rmSync(path);
    symlinkSync(relative(dirname(path), target), path);
  }
  // Debian 13 and later have these only below usr/, but the C library's linker scripts name them at the root.
  for (const name of ["lib", "lib64"]) {
    if (!lstatSync(join(root, name), { throwIfNoEntry: false })) symlinkSync(`usr/${name}`, join(root, name));
  }
}
