// Makes Linux libraries private to the host. A process has one library of each name, and Godot's graphics and audio
// drivers load the system's libstdc++, libz and others first. Those may be too old for libnode, and the host's, which
// are
// beside an exported game, must not replace them.
import { readFileSync, writeFileSync } from "node:fs";

const SECTION_DYNAMIC_SYMBOLS = 11;
const SYMBOL_BYTES = 24;
const BIND_GLOBAL = 1;
const BIND_UNIQUE = 10;

/** It has the length of `name`, so that it can replace it in a string table. */
export function getPrivateName(name: string): string {
  return name === "libgodotecs.so" ? name : name.replace(/^lib/, "ecs");
}

/** Replaces each of `names` with its private name in the SONAME and dependencies of the 64-bit ELF file at `path`. */
export function isolateLibrary(path: string, names: readonly string[]): void {
  const elf = readFileSync(path);
  const sections = readSections(elf);
  const symbols = sections.find(({ type }) => type === SECTION_DYNAMIC_SYMBOLS)!;
  const strings = sections[symbols.link].bytes;
  for (const name of names) {
    const offset = strings.indexOf(`\0${name}\0`);
    if (offset >= 0) strings.write(getPrivateName(name), offset + 1);
  }
  // A "unique" symbol is shared by the whole process, which would bind the host's libstdc++ to the system's.
  for (let info = 4; info < symbols.bytes.length; info += SYMBOL_BYTES) {
    if (symbols.bytes[info] >> 4 === BIND_UNIQUE) symbols.bytes[info] = (BIND_GLOBAL << 4) | (symbols.bytes[info] & 15);
  }
  removeBuildPrefix(elf);
  writeFileSync(path, elf);
}

/**
 * conda writes its prefix into OpenSSL, which would disclose the builder's home directory and load settings from it.
 */
function removeBuildPrefix(elf: Buffer): void {
  const prefix = /OPENSSLDIR: "([^\0]+)\/ssl"/.exec(elf.toString("latin1"))?.[1];
  for (let offset = 0; prefix && (offset = elf.indexOf(prefix, offset, "latin1")) >= 0; offset++) {
    elf.write("/nonexistent".padEnd(prefix.length, "/"), offset, prefix.length);
  }
}

function readSections(elf: Buffer) {
  const readUint64 = (offset: number) => Number(elf.readBigUInt64LE(offset));
  const [table, entryBytes, length] = [readUint64(0x28), elf.readUInt16LE(0x3a), elf.readUInt16LE(0x3c)];
  return Array.from({ length }, (_, index) => {
    const header = table + index * entryBytes;
    const [start, size] = [readUint64(header + 0x18), readUint64(header + 0x20)];
    const bytes = elf.subarray(start, start + size);
    return { type: elf.readUInt32LE(header + 4), link: elf.readUInt32LE(header + 0x28), bytes };
  });
}
