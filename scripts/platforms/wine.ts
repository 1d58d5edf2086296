// A private Wine 10, for the Windows tests. Node 26 crashes on the Wine 8 of Debian 12.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import {
  closeSync,
  mkdirSync,
  mkdtempDisposableSync,
  openSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ensureCached } from "../setup/cache.ts";
import { logProgress, SetupError } from "../setup/errors.ts";
import { installTrixieTools, quoteForShell } from "./trixie-tools.ts";

export interface Wine {
  /** Run it with a Windows program and its arguments. */
  program: string;
  /** The variables that `program` requires. */
  env: Record<string, string>;
}

export interface WineOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** In seconds; 300 by default. */
  timeout?: number;
  /** See `installWine`. */
  prefixName?: string;
}

export interface WineResult {
  /** Undefined after a timeout or a signal. */
  exitCode: number | undefined;
  /** Both have Unix line endings. */
  stdout: string;
  stderr: string;
}

const WINE_LIBRARIES = "usr/lib/x86_64-linux-gnu/wine";

/** Runs the Windows program at the Unix path `executable`, to its end. */
export async function runWithWine(executable: string, args: string[], options: WineOptions = {}): Promise<WineResult> {
  const { program, env } = await installWine(options.prefixName);
  // Files, not pipes: Node for Windows cannot open a Unix pipe, and Wine's background processes would hold one open.
  using directory = mkdtempDisposableSync(join(tmpdir(), "godotecs-wine-"));
  const paths = ["stdout", "stderr"].map((name) => join(directory.path, name));
  const descriptors = paths.map((path) => openSync(path, "a"));
  const child = spawn(program, [executable, ...args], {
    cwd: options.cwd,
    env: { ...process.env, ...env, ...options.env },
    stdio: ["ignore", ...descriptors],
    timeout: (options.timeout ?? 300) * 1000,
    killSignal: "SIGKILL",
  });
  for (const descriptor of descriptors) closeSync(descriptor);
  const [exitCode] = await once(child, "exit");
  const [stdout, stderr] = paths.map((path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n"));
  return { exitCode: exitCode ?? undefined, stdout, stderr };
}

/** Installs Wine and initializes its prefix, once. Processes with one `prefixName` share a registry and a C: drive. */
export async function installWine(prefixName = "default"): Promise<Wine> {
  if (process.arch !== "x64") throw new SetupError("E227", `Wine requires an x86-64 machine, not ${process.arch}.`);
  const root = await installTrixieTools("wine-1", { packages: ["wine64"], label: "Wine", configure });
  const program = join(root, "usr/lib/wine/wine64");
  const createEnv = (prefix: string) => ({
    WINEPREFIX: prefix,
    WINEDEBUG: "-all",
    // No installers for .NET and Gecko, no menu entries in the home directory, no debugger, and no Wayland display.
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winewayland.drv=d",
    // Wine decodes Unix file names by the locale.
    LC_ALL: "C.UTF-8",
    DISPLAY: "",
  });
  const prefix = await ensureCached(`wine-prefix-1-${prefixName}`, async (staging) => {
    logProgress("Initializing a Wine prefix (once)");
    mkdirSync(staging);
    const options = { env: createEnv(staging), stdio: "ignore" } as const;
    await execa(program, ["wineboot", "--init"], options);
    await execa(join(root, "usr/lib/wine/wineserver"), ["--wait"], options);
  });
  return { program, env: createEnv(prefix) };
}

/** The path under which Wine shows the absolute Unix `path`. */
export function toWindowsPath(path: string): string {
  return `Z:${path.replaceAll("/", "\\")}`;
}

/** Replaces the packages' absolute paths, and does the work of their post-installation script. */
function configure(staging: string, root: string): void {
  const server = quoteForShell(join(root, "usr/lib/wine/wineserver64"));
  writeFileSync(join(staging, "usr/lib/wine/wineserver"), `#!/bin/sh\nexec ${server} -p0 "$@"\n`);
  symlinkSync(".", join(staging, "usr/share/wine/wine"));
  const zlib = readFileSync(join(staging, "usr/x86_64-w64-mingw32/lib/zlib1.dll"));
  zlib.write("Wine builtin DLL".padEnd(32, "\0"), 64);
  writeFileSync(join(staging, WINE_LIBRARIES, "x86_64-windows/zlib1.dll"), zlib);
}
