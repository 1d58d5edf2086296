// Cross-builds the host for Windows x86-64.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getCondaLicences, getMingwLicences } from "../licences.ts";
import { installMingw, MINGW_TRIPLET } from "../platforms/mingw.ts";
import { installWindowsNode, validateExecutable } from "../platforms/windows-node.ts";
import { computeDigest, ensureCached } from "../setup/cache.ts";
import { findLibnode } from "../setup/libnode.ts";
import { compileHost, type Host } from "./compile.ts";
import { convertToDll } from "./node-dll.ts";

const NODE_FILE_NAME = "godotecs-node.dll";

export async function buildWindowsHost(): Promise<Host> {
  const nodePrefix = await installWindowsNode();
  const mingw = await installMingw();
  const library = await compileHost({
    compiler: join(mingw, "bin", `${MINGW_TRIPLET}-g++`),
    scriptEngine: "windows",
    // Node-API's headers are the same on every platform, and the Windows package has none.
    includeDirectory: (await findLibnode()).includeDirectory,
    fileName: "godotecs.dll",
    // min-pagesize: GCC mistakes the thread-block offset in GetCurrentFiber for a null pointer.
    // Static, so that it imports only system DLLs. Without a timestamp, the build is reproducible.
    flags: [
      "-O2",
      "--param=min-pagesize=0",
      "-s",
      "-static",
      "-Wl,--gc-sections,--no-insert-timestamp,--disable-auto-image-base",
    ],
  });
  const digest = computeDigest([nodePrefix, readFileSync(new URL("node-dll.ts", import.meta.url))]);
  const directory = await ensureCached(`node-dll-${digest}`, async (staging) => {
    const executable = readFileSync(join(nodePrefix, "node.exe"));
    validateExecutable(executable);
    mkdirSync(staging);
    writeFileSync(join(staging, NODE_FILE_NAME), convertToDll(executable));
  });
  return {
    tag: "windows.x86_64",
    library,
    dependencies: [join(directory, NODE_FILE_NAME)],
    licences: getCondaLicences(nodePrefix, ["node.exe"]) + getMingwLicences(mingw),
  };
}
