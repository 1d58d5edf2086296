// Validates that a user's module can run in the arena, and instruments it to trap on a stack overflow.
import { EcsError, formatSuggestion, formatValue } from "../../core/errors.ts";
import { BinaryReader, encodeLeb128, skipInstruction, prefixLength } from "./binary.ts";

export interface ForeignModule {
  readonly module: WebAssembly.Module;
  /** The size and the alignment of its static data. */
  readonly dataBytes: number;
  readonly dataAlignment: number;
  readonly tableSize: number;
  /** The types of the chosen function's parameters and results. */
  readonly parameters: readonly string[];
  readonly results: readonly string[];
}

const SECTION = { type: 1, import: 2, function: 3, export: 7, code: 10 };
const OP = { memoryGrow: 0x40, globalGet: 0x23, globalSet: 0x24, const: 0x41, sub: 0x6b, greaterUnsigned: 0x4b };
/** `if unreachable end` */
const TRAP_IF = [0x04, 0x40, 0x00, 0x0b];
const TYPES: Readonly<Record<number, string>> = { 0x7f: "i32", 0x7d: "f32", 0x7c: "f64" };
const PROVIDED_IMPORTS = ["memory", "__indirect_function_table", "__memory_base", "__table_base", "__stack_pointer"];
const FLAGS_HINT = "Compile it with the flags in docs/guide/foreign-kernels.md.";

export function createInvalidModuleError(reason: string, cause?: unknown): EcsError {
  return new EcsError("E123", `foreignJob: the module cannot be a kernel: ${reason}`, { cause });
}

export function loadModule(bytes: Uint8Array, name: string, stackBytes: number): ForeignModule {
  const original = compileModule(bytes);
  const [dylink] = WebAssembly.Module.customSections(original, "dylink.0");
  if (!dylink)
    throw createInvalidModuleError(
      `its data and its stack are at fixed addresses, where entities are stored. ${FLAGS_HINT}`,
    );
  const imports = WebAssembly.Module.imports(original);
  const unresolvedImport = imports.find((entry) => entry.module !== "env" || !PROVIDED_IMPORTS.includes(entry.name));
  if (unresolvedImport)
    throw createInvalidModuleError(
      `it uses ${formatValue(unresolvedImport.name)} and does not define it. There is no C library: link it in.`,
    );

  const reader = new BinaryReader(bytes.subarray(8));
  const sections: [id: number, body: Uint8Array][] = [];
  while (!reader.isDone) sections.push([reader.readByte(), reader.readBlock()]);
  const getSection = (id: number): BinaryReader =>
    new BinaryReader(sections.find((entry) => entry[0] === id)?.[1] ?? new Uint8Array(1));
  const signature = readSignature(original, name, getSection);

  const globals = imports.filter((entry) => entry.kind === "global").map((entry) => entry.name);
  const [stackGlobal, baseGlobal] = [globals.indexOf("__stack_pointer"), globals.indexOf("__memory_base")];
  const code = getSection(SECTION.code);
  const bodies = code.readVector(() =>
    prefixLength(insertStackChecks(code.readBlock(), stackGlobal, baseGlobal, stackBytes)),
  );
  const guarded = sections.flatMap(([id, body]) =>
    [id].concat(prefixLength(id === SECTION.code ? encodeLeb128(bodies.length).concat(bodies.flat()) : [...body])),
  );
  // The first subsection holds the memory and table requirements.
  const memoryInfo = new BinaryReader(new BinaryReader(new Uint8Array(dylink, 1)).readBlock());
  return {
    module: compileModule(Uint8Array.from([...bytes.subarray(0, 8)].concat(guarded))),
    dataBytes: memoryInfo.readLeb128(),
    dataAlignment: 2 ** memoryInfo.readLeb128(),
    tableSize: memoryInfo.readLeb128(),
    ...signature,
  };
}

function compileModule(bytes: Uint8Array): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes as BufferSource);
  } catch (cause) {
    throw createInvalidModuleError(
      `it is not valid WebAssembly (${(cause as Error).message}). Pass the bytes of a .wasm file.`,
      cause,
    );
  }
}

function readSignature(module: WebAssembly.Module, name: string, getSection: (id: number) => BinaryReader) {
  const functions = WebAssembly.Module.exports(module).map((entry) => (entry.kind === "function" ? entry.name : ""));
  if (!name || !functions.includes(name))
    throw createInvalidModuleError(
      `it exports no function called ${formatValue(name)}.${formatSuggestion(String(name), functions)}`,
    );
  const [exports, declared, types] = [SECTION.export, SECTION.function, SECTION.type].map(getSection);
  const index = exports.readVector(() => (exports.readBlock(), exports.readByte(), exports.readLeb128()))[
    functions.indexOf(name)
  ];
  const readValueTypes = (): string[] => types.readVector(() => TYPES[types.readByte()]);
  // No function is imported, so the function index equals the index among the declared functions.
  const type = declared.readVector(() => declared.readLeb128())[index];
  const signature = types.readVector(
    () => (types.readByte(), { parameters: readValueTypes(), results: readValueTypes() }),
  )[type];
  if ([...signature.parameters, ...signature.results].every(Boolean)) return signature;
  throw createInvalidModuleError(
    `${name} takes or returns a 64-bit integer or a vector. Use pointers, int, float and double.`,
  );
}

/** Inserts a bounds check after each write to the stack pointer. The stack is directly below the module's data. */
function insertStackChecks(body: Uint8Array, stackGlobal: number, baseGlobal: number, stackBytes: number): number[] {
  const emitStackDepth = (): number[] => [
    OP.globalGet,
    ...encodeLeb128(baseGlobal),
    OP.globalGet,
    ...encodeLeb128(stackGlobal),
    OP.sub,
  ];
  const reader = new BinaryReader(body);
  reader.readVector(() => (reader.readLeb128(), reader.readByte()));
  const guarded = [...body.subarray(0, reader.offset)];
  const stackOpcodes = new Set<number>();
  while (!reader.isDone) {
    const start = reader.offset;
    const opcode = body[start];
    if (opcode === OP.memoryGrow)
      throw createInvalidModuleError("it grows the memory, as malloc does. Use the stack or a sharedArray().");
    if (!skipInstruction(reader))
      throw createInvalidModuleError(
        `it has an instruction (0x${opcode.toString(16)}) of an unsupported extension. ${FLAGS_HINT}`,
      );
    for (let offset = start; offset < reader.offset; offset++) guarded.push(body[offset]);
    if (opcode !== OP.globalGet && opcode !== OP.globalSet) continue;
    if (new BinaryReader(body.subarray(start + 1)).readLeb128() !== stackGlobal) continue;
    if (baseGlobal < 0) throw createInvalidModuleError(`it does not import __memory_base. ${FLAGS_HINT}`);
    stackOpcodes.add(opcode);
    if (opcode === OP.globalSet)
      guarded.push(...emitStackDepth(), OP.const, ...encodeLeb128(stackBytes), OP.greaterUnsigned, ...TRAP_IF);
  }
  if (stackOpcodes.has(OP.globalGet) && !stackOpcodes.has(OP.globalSet))
    throw createInvalidModuleError(
      "a function uses the stack without moving its pointer, so an overflow could not be detected. Add -Xclang -disable-red-zone.",
    );
  return guarded;
}
