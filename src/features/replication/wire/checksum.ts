// Every packet ends with a 32-bit checksum of its other bytes and of their count.
import { Hasher, PRIME_1, PRIME_2, mixLanes } from "../../../core/storage/hash.ts";
import { type BitWriter, BitReader, MALFORMED } from "./bits.ts";
import { CHECKSUM_BYTES } from "./protocol.ts";

const lanes = new Int32Array(4);

/** Hashes the contents of `packet`, in place and a word at a time: a server does this for every byte that it sends. */
function computeChecksum(packet: BitWriter): number {
  const byteLength = packet.alignToByte();
  lanes[0] = lanes[2] = PRIME_1;
  lanes[1] = lanes[3] = PRIME_2;
  mixLanes(lanes, 0, packet.getPaddedWords());
  const hasher = new Hasher();
  hasher.addWord(byteLength);
  hasher.addIntegers(lanes, 0, 4, 1);
  return hasher.digest() | 0;
}

export function appendChecksum(packet: BitWriter): void {
  packet.writeBits(computeChecksum(packet), 32);
}

/** Returns `packet` without its checksum, or throws `MALFORMED`. `scratch` is overwritten. */
export function validateChecksum(packet: Uint8Array, scratch: BitWriter): Uint8Array {
  const body = packet.subarray(0, -CHECKSUM_BYTES);
  scratch.reset().appendBytes(body);
  if (new BitReader(packet.subarray(body.length)).readBits(32) !== computeChecksum(scratch)) throw MALFORMED;
  return body;
}
