import { execa } from "execa";
import { findProgram } from "./programs.ts";
import { findTool } from "./tools.ts";

/** The oldest that is tested. Debian 12's default, version 14, produces modules that are not relocatable. */
const MINIMUM_VERSION = 19;

/** The flags that docs/guide/foreign-kernels.md lists. */
export const KERNEL_FLAGS = [
  "--target=wasm32 -O3 -msimd128 -matomics -mbulk-memory -Xclang -disable-red-zone -fPIC -nostdlib -shared",
  "-Wl,--shared-memory,--max-memory=2147483648,--no-entry,--experimental-pic,--export-all,-Bsymbolic",
].flatMap((line) => line.split(" "));

/** A clang that has its WebAssembly linker: the one on PATH if it is recent enough, else a private install. */
export async function findClang(): Promise<string> {
  const clang = findProgram("wasm-ld") && findProgram("clang");
  if (clang && parseInt((await execa(clang, ["-dumpversion"])).stdout) >= MINIMUM_VERSION) return clang;
  return findTool("clang-19");
}

/** Compiles the C source `file` as a foreign kernel. */
export async function compileKernel(file: string, flags: readonly string[] = KERNEL_FLAGS): Promise<Uint8Array> {
  const { stdout } = await execa(await findClang(), [...flags, file, "-o", "-"], { encoding: "buffer" });
  return stdout;
}
