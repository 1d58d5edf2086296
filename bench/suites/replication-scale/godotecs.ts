import { LocalTransform, NetworkId, ReplicationClient, ReplicationServer, World, write } from "godotecs";
import { BitWriter } from "../../../src/features/replication/wire/bits.ts";
import { appendChecksum } from "../../../src/features/replication/wire/checksum.ts";
import { CHECKSUM_BYTES } from "../../../src/features/replication/wire/protocol.ts";
import type { Benchmark } from "../../harness/types.ts";
import type { ScaleParams } from "./suite.ts";

const REAL_PEER = 2;
const WELCOME = 2;
const writer = new BitWriter();

function replaceSession(packet: Uint8Array, session: Uint8Array): Uint8Array {
  writer.reset().appendBytes(packet.subarray(0, -CHECKSUM_BYTES));
  writer.getBytes().set(session, 1);
  appendChecksum(writer);
  return writer.getBytes().slice();
}

/**
 * One client is real, and is checked. The others see the same, so each sends that client's packets under its own
 * session, a few ticks later. That avoids simulating fifteen more worlds.
 */
export default function ({ count, clients, radius = Infinity, rests = false }: ScaleParams): Benchmark {
  const [serverWorld, clientWorld] = [new World({ seed: 1 }), new World()];
  const sessions = new Map<number, Uint8Array>();
  const inbox: Uint8Array[] = [];
  const sentByTick: Uint8Array[][] = [];
  const transport = {
    send(peer: number, bytes: Uint8Array) {
      if (bytes[0] === WELCOME) sessions.set(peer, bytes.slice(5, 9));
      if (peer === REAL_PEER) inbox.push(bytes.slice());
    },
  };
  const options = { quantize: { "LocalTransform.pos": 0.01 }, bytesPerTick: Infinity, interestRadius: radius };
  const server = new ReplicationServer(serverWorld, transport, options);
  const client = new ReplicationClient(
    clientWorld,
    { send: (_, bytes) => sentByTick[0].push(bytes.slice()) },
    { interpolationTicks: 0 },
  );
  const peers = Array.from({ length: clients }, (_, i) => REAL_PEER + i);
  for (const peer of peers) server.setFocus(peer, { x: 0, y: 0, z: 0 });
  const randomCoordinate = () => serverWorld.rng.nextRange(-500, 500);
  for (let i = 0; i < count; i++)
    serverWorld.create(NetworkId, LocalTransform({ pos: { x: randomCoordinate(), z: randomCoordinate() } }));

  let [total, ticks] = [0, 0];
  function run() {
    const step = serverWorld.tick % 2 ? 0.05 : -0.05;
    if (!rests) {
      serverWorld.query(write(LocalTransform)).forEach(({ pos }) => {
        pos.x += step;
        pos.y += step;
        pos.z -= step;
      });
    }
    const packets: [number, Uint8Array][] = [];
    for (const peer of peers) {
      for (const bytes of sentByTick[sessions.has(peer) ? (peer - REAL_PEER) % 4 : 0] ?? []) {
        if (!sessions.has(peer)) packets.push([peer, bytes]);
        else if (bytes[0] !== 1) packets.push([peer, replaceSession(bytes, sessions.get(peer)!)]);
      }
    }
    const start = performance.now();
    for (const [peer, bytes] of packets) server.receive(peer, bytes);
    serverWorld.step();
    total += performance.now() - start;
    ticks++;
    sentByTick.unshift([]);
    sentByTick.length = Math.min(sentByTick.length, 4);
    for (const bytes of inbox.splice(0)) client.receive(1, bytes);
    clientWorld.step();
  }
  function metric() {
    const mean = total / ticks;
    total = ticks = 0;
    return mean;
  }
  function result() {
    const received = new Map(
      Array.from(clientWorld.query(NetworkId, LocalTransform).rows(), ([{ id }, { pos }]) => [id, pos.x]),
    );
    const near = Array.from(serverWorld.query(NetworkId, LocalTransform).rows(), ([{ id }, { pos }]) => ({
      id,
      ...pos,
    })).filter(({ x, y, z }) => Math.hypot(x, y, z) < radius - 0.01);
    return {
      expected: near.length,
      matching: near.filter(({ id, x }) => Math.abs(received.get(id)! - x) < 0.01).length,
      joined: server.peers.length,
    };
  }
  for (let tick = 0; tick < 20; tick++) run();
  return { run, metric, result };
}
