// Converts node.exe to a DLL. src/host/native/script_engines/windows.cpp explains why, and loads the result.
import { SetupError } from "../setup/errors.ts";

// Offsets in the DOS header.
const DOS_RESERVED = 0x28;
const DOS_PE_OFFSET = 0x3c;
// Offsets from the PE signature, in a 64-bit image.
const SECTION_COUNT = 6;
const OPTIONAL_HEADER_SIZE = 20;
const CHARACTERISTICS = 22;
const OPTIONAL_HEADER = 24;
const ENTRY_POINT = OPTIONAL_HEADER + 16;
const CHECKSUM = OPTIONAL_HEADER + 64;
const CERTIFICATE_TABLE = OPTIONAL_HEADER + 144;

const SECTION_HEADER_BYTES = 40;
const IMAGE_FILE_DLL = 0x2000;
const IMAGE_SCN_MEM_EXECUTE = 0x20000000;
/** `mov eax, 1; ret`: a DllMain that does nothing and succeeds. */
const RETURN_TRUE = Buffer.from("b801000000c3", "hex");

/** Changes header fields of `image` in place, and no code. Returns it without its signature, which is now invalid. */
export function convertToDll(image: Buffer): Buffer {
  const header = image.subarray(image.readUInt32LE(DOS_PE_OFFSET));
  image.write("GECS", DOS_RESERVED, "latin1");
  image.writeUInt32LE(header.readUInt32LE(ENTRY_POINT), DOS_RESERVED + 4);
  header.writeUInt32LE(findCodeAddress(image, header, RETURN_TRUE), ENTRY_POINT);
  header.writeUInt16LE(header.readUInt16LE(CHARACTERISTICS) | IMAGE_FILE_DLL, CHARACTERISTICS);
  // Zero means no checksum.
  header.writeUInt32LE(0, CHECKSUM);
  const signatureOffset = header.readUInt32LE(CERTIFICATE_TABLE);
  header.fill(0, CERTIFICATE_TABLE, CERTIFICATE_TABLE + 8);
  return image.subarray(0, signatureOffset || image.length);
}

/** The relative virtual address of `code` in an executable section. */
function findCodeAddress(image: Buffer, header: Buffer, code: Buffer): number {
  const table = header.subarray(OPTIONAL_HEADER + header.readUInt16LE(OPTIONAL_HEADER_SIZE));
  for (let index = 0; index < header.readUInt16LE(SECTION_COUNT); index++) {
    const readField = (offset: number) => table.readUInt32LE(index * SECTION_HEADER_BYTES + offset);
    const [address, byteCount, fileOffset, flags] = [12, 16, 20, 36].map(readField);
    const offset = image.subarray(fileOffset, fileOffset + byteCount).indexOf(code);
    if (flags & IMAGE_SCN_MEM_EXECUTE && offset >= 0) return address + offset;
  }
  throw new SetupError("E229", "node.exe has no code that can be a DLL entry point. Pin another version of Node.");
}
