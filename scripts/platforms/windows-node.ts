// Node for Windows x86-64: the JavaScript engine of the Windows host, and the Node of the tests under Wine.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureCached } from "../setup/cache.ts";
import { findConda, installFromCondaForge, preserveLicences } from "../setup/conda.ts";
import { logProgress, SetupError } from "../setup/errors.ts";
import { formatFailure } from "../setup/programs.ts";

// To upgrade, change all three and run `npm run test:platforms -- windows`.
const VERSION = "22.22.2";
const BUILD = "h80d1838_0";
const EXECUTABLE_SHA256 = "ae1a50511be58e987483fdbc12125407443926d2d394669ade2352776e920dd3";

/** Installs conda-forge's package, once. Returns its prefix, which contains node.exe and npm. */
export function installWindowsNode(): Promise<string> {
  return ensureCached(`windows-node-${VERSION}-${BUILD}`, async (staging) => {
    const installer = findConda();
    if (!installer)
      throw new SetupError("E229", "Node for Windows comes from conda-forge. Install micromamba or conda.");
    logProgress(`Installing Node ${VERSION} for Windows from conda-forge (once; about 30 MB)`);
    const args = ["--platform", "win-64", "--no-deps", `nodejs=${VERSION}=${BUILD}`];
    const result = await installFromCondaForge(installer, staging, args);
    if (result.failed) {
      throw new SetupError(
        "E229",
        `Could not install Node for Windows:\n${formatFailure(result)}\nCheck the network and run the command again.`,
      );
    }
    validateExecutable(readFileSync(join(staging, "node.exe")));
    preserveLicences(staging);
  });
}

/** Throws unless `executable` is the pinned node.exe. */
export function validateExecutable(executable: Uint8Array): void {
  const actual = createHash("sha256").update(executable).digest("hex");
  if (actual === EXECUTABLE_SHA256) return;
  throw new SetupError(
    "E229",
    `The SHA-256 of node.exe ${VERSION} is ${actual}, expected ${EXECUTABLE_SHA256}. Delete windows-node-* from the tool cache, check the conda mirror and run the command again.`,
  );
}
