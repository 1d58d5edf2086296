import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { installTrixieTools } from "./trixie-tools.ts";

export const MINGW_TRIPLET = "x86_64-w64-mingw32";

/** The prefix of a private MinGW-w64 cross compiler for Windows x86-64, installed on first use. */
export async function installMingw(): Promise<string> {
  const root = await installTrixieTools("mingw-1", {
    packages: ["g++-mingw-w64-x86-64-posix"],
    label: "MinGW-w64",
    // The packages create these links with update-alternatives.
    configure(staging) {
      for (const tool of ["gcc", "g++", "gcc-ar", "gcc-ranlib"]) {
        symlinkSync(`${MINGW_TRIPLET}-${tool}-posix`, join(staging, "usr/bin", `${MINGW_TRIPLET}-${tool}`));
      }
    },
  });
  return join(root, "usr");
}
