import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "esbuild";
import { execa } from "execa";
import { ensureCached } from "../setup/cache.ts";
import { SetupError } from "../setup/errors.ts";
import { formatFailure } from "../setup/programs.ts";

/** Installs the Windows executable of the checkout's esbuild, once. Returns its path, for ESBUILD_BINARY_PATH. */
export async function installWindowsEsbuild(): Promise<string> {
  const prefix = await ensureCached(`windows-esbuild-${version}`, async (staging) => {
    mkdirSync(staging);
    const args = ["install", "--prefix", staging, "--os=win32", "--cpu=x64", "--ignore-scripts", `esbuild@${version}`];
    const result = await execa("npm", args, { reject: false });
    if (result.failed)
      throw new SetupError("E185", `npm could not install esbuild for Windows:\n${formatFailure(result)}`);
  });
  return join(prefix, "node_modules/@esbuild/win32-x64/esbuild.exe");
}
