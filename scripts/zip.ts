// Writes zips from entries that are compressed once, with native zlib, however many zips contain them.
import { readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { crc32, deflateRaw } from "node:zlib";
import { Zip, type ZipInputFile } from "fflate";

const DEFLATE = 8;
// With one date for all files, the same sources produce the same zip.
const MODIFICATION_TIME = new Date(2025, 0, 1);

export interface ZipEntry {
  filename: string;
  size: number;
  crc: number;
  compressed: Uint8Array<ArrayBuffer>;
}

/** Compresses the file at `path`, as the entry `filename`. */
export async function createZipEntry(filename: string, path: string): Promise<ZipEntry> {
  const bytes = readFileSync(path);
  return { filename, size: bytes.length, crc: crc32(bytes), compressed: await promisify(deflateRaw)(bytes) };
}

export function writeZip(path: string, entries: readonly ZipEntry[]): void {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const { compressed, ...header } of entries) {
    const file: ZipInputFile = { ...header, compression: DEFLATE, mtime: MODIFICATION_TIME };
    zip.add(file);
    file.ondata!(null, compressed, true);
  }
  zip.end();
  writeFileSync(path, Buffer.concat(chunks));
}
