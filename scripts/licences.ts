// The notices that must be distributed with the add-on, and with exported games.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listCondaPackages, type CondaPackage } from "./setup/conda.ts";
import { SetupError } from "./setup/errors.ts";
import { ROOT } from "./setup/paths.ts";

const SYSTEM_GPL = "/usr/share/common-licenses/GPL-3";
const RULE = "=".repeat(80);

const formatNotice = (title: string, texts: string[]) => `${RULE}\n${title}\n${RULE}\n\n${texts.join("\n").trim()}\n\n`;
const readText = (path: string) => readFileSync(path, "utf8");

function readLicenceFiles(directory: string | undefined, pattern: RegExp, packageName: string): string[] {
  const names = directory && existsSync(directory) ? readdirSync(directory).filter((name) => pattern.test(name)) : [];
  if (names.length > 0) return names.map((name) => readText(join(directory!, name)));
  throw new SetupError(
    "E223",
    `The licence of ${packageName} was not found, so it cannot be shipped. Install it again.`,
  );
}

/** The project's licence, and those of the npm packages among the sources of a bundle's `sourceMap`. */
export function getBundleLicences(sourceMap: string): string {
  const sources: string[] = JSON.parse(sourceMap).sources;
  const names = sources.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  const notices = [...new Set(names)].sort().map((name) => {
    const directory = join(ROOT, "node_modules", name);
    const { version, license } = JSON.parse(readText(join(directory, "package.json")));
    return formatNotice(`${name} ${version} (${license})`, readLicenceFiles(directory, /^licen[cs]e/i, name));
  });
  return formatNotice("GodotECS (MIT)", [readText(join(ROOT, "LICENSE"))]) + notices.join("");
}

/** The licences of the conda packages that own `paths`, which are relative to `prefix`. */
export function getCondaLicences(prefix: string, paths: readonly string[]): string {
  const owners = listCondaPackages(prefix).filter(({ files }) => files.some((file) => paths.includes(file)));
  return owners
    .map((owner) => formatNotice(`${owner.name} ${owner.version} (${owner.license})`, readCondaLicence(owner, prefix)))
    .join("");
}

/** The licences of the runtime libraries that MinGW-w64 in `prefix` links statically. */
export function getMingwLicences(prefix: string): string {
  const copyright = readLicenceFiles(join(prefix, "share/doc/mingw-w64-common"), /^copyright$/, "MinGW-w64");
  const gccNote =
    "godotecs.dll also contains parts of libgcc and libstdc++, under the GCC Runtime Library Exception 3.1.\n";
  return formatNotice("mingw-w64 (its C runtime and winpthreads)", [gccNote, ...copyright]);
}

function readCondaLicence({ name, version, license, licenceDirectory }: CondaPackage, prefix: string): string[] {
  if (license === "blessing") return ["SQLite is in the public domain."];
  if (!license.includes("GCC-exception"))
    return readLicenceFiles(licenceDirectory, /^(licen[cs]e|copying|notice)/i, name);
  return [
    `This is conda-forge's build of GCC ${version}'s library, without its debug symbols and under another file name.`,
    "Its source is at https://gcc.gnu.org, and its licence at https://www.gnu.org/licenses/gpl-3.0.txt.\n",
    ...readLicenceFiles(join(prefix, "share/licenses/gcc-libs"), /EXCEPTION$/, name),
    existsSync(SYSTEM_GPL) ? readText(SYSTEM_GPL) : "",
  ];
}
