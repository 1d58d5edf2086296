// (module
//   (import "e" "m" (memory 1 32768 shared))
//   (func (export "c") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2))))
// The module is pre-assembled, so that creating a world does not initialize the assembler.
const HEADER = [0, 97, 115, 109, 1, 0, 0, 0];
const TYPES = [1, 7, 1, 96, 3, 127, 127, 127, 0];
const IMPORTS = [2, 11, 1, 1, 101, 1, 109, 2, 3, 1, 128, 128, 2];
const FUNCTIONS = [3, 2, 1, 0];
const EXPORTS = [7, 5, 1, 1, 99, 0, 0];
const CODE = [10, 14, 1, 12, 0, 32, 0, 32, 1, 32, 2, 252, 10, 0, 0, 11];

type CopyBytes = (to: number, from: number, bytes: number) => void;

/** Returns a function that runs WebAssembly's `memory.copy` on `memory`. */
export function createMemoryCopy(memory: WebAssembly.Memory): CopyBytes {
  const module = new WebAssembly.Module(Uint8Array.from([HEADER, TYPES, IMPORTS, FUNCTIONS, EXPORTS, CODE].flat()));
  return new WebAssembly.Instance(module, { e: { m: memory } }).exports.c as CopyBytes;
}
