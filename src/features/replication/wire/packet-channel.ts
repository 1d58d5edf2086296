import { BitReader, BitWriter, MALFORMED } from "./bits.ts";
import { appendChecksum, validateChecksum } from "./checksum.ts";
import { type Transport, MAX_HANDSHAKE_BYTES, MAX_PACKET_BYTES, PacketKind, Traffic } from "./protocol.ts";

/** Frames, validates and counts the packets of a server or a client. */
export class PacketChannel {
  readonly traffic = new Traffic();
  private readonly transport: Transport;
  private readonly writer = new BitWriter();
  private readonly scratch = new BitWriter();

  constructor(transport: Transport) {
    this.transport = transport;
  }

  /** Starts a packet of `kind`. `sendPacket` sends it. */
  beginPacket(kind: number): BitWriter {
    this.writer.reset().writeBits(kind, 8);
    return this.writer;
  }

  sendPacket(peer: number, reliable: boolean): void {
    appendChecksum(this.writer);
    this.traffic.packetsSent++;
    this.traffic.bytesSent += this.writer.alignToByte();
    this.transport.send(peer, this.writer.getBytes(), reliable);
  }

  /**
   * Passes a packet to `handler`. Drops it if it is oversized, truncated or corrupt, or if `handler` throws
   * `MALFORMED`.
   */
  receivePacket(bytes: Uint8Array, handler: (kind: number, reader: BitReader) => void): void {
    this.traffic.packetsReceived++;
    this.traffic.bytesReceived += bytes.length;
    try {
      if (bytes.length > (bytes[0] <= PacketKind.reject ? MAX_HANDSHAKE_BYTES : MAX_PACKET_BYTES)) throw MALFORMED;
      const reader = new BitReader(validateChecksum(bytes, this.scratch));
      handler(reader.readBits(8), reader);
    } catch (error) {
      if (error !== MALFORMED) throw error;
      this.traffic.packetsDropped++;
    }
  }
}
