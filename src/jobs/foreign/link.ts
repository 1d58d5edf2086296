// Workers receive `linkForeignCode` as source text, so it uses only its parameters and language built-ins.
import type { RunKernel } from "../../compiler/backend/instantiate.ts";

/** A user's module, and the region of the arena that belongs to one thread's instance. */
export interface ForeignCode {
  readonly module: WebAssembly.Module;
  readonly driver: WebAssembly.Module;
  readonly name: string;
  /** The static data starts at this address, and the stack grows down from it. */
  readonly base: number;
  readonly dataBytes: number;
  readonly tableSize: number;
}

export function linkForeignCode(code: ForeignCode, memory: WebAssembly.Memory): RunKernel {
  // The module's start function treats zeroed memory as uninitialized data.
  new Uint8Array(memory.buffer, code.base, code.dataBytes).fill(0);
  const env = {
    memory,
    __memory_base: code.base,
    __stack_pointer: new WebAssembly.Global({ value: "i32", mutable: true }, code.base),
    // Entry 0 stays empty: it is the null function pointer.
    __table_base: 1,
    __indirect_function_table: new WebAssembly.Table({ element: "anyfunc", initial: code.tableSize + 1 }),
  };
  const exports = new WebAssembly.Instance(code.module, { env }).exports as Record<string, (() => void) | undefined>;
  for (const initializer of ["__wasm_apply_data_relocs", "__wasm_call_ctors"]) exports[initializer]?.();
  const imports = { env: Object.assign(env, { kernel: exports[code.name]! }) };
  return new WebAssembly.Instance(code.driver, imports).exports.run as RunKernel;
}
