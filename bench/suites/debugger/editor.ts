// Simulates the editor: runs the game and requests reports over Godot's debugger protocol.
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { prepareGodotProject, createTempDirectory, startProgram } from "../../project.ts";
import type { DebuggerParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const [INT, STRING, DICTIONARY, ARRAY] = [2, 4, 27, 28];
const MAIN_THREAD = 1;

const encodeInt32 = (...numbers: number[]): Buffer => Buffer.from(Int32Array.from(numbers).buffer);

function encode(value: number | string | object): Buffer {
  if (typeof value === "number") return encodeInt32(INT, value);
  if (typeof value === "string") {
    return Buffer.concat([encodeInt32(STRING, value.length), Buffer.from(value), Buffer.alloc(-value.length & 3)]);
  }
  const parts = Array.isArray(value) ? value : Object.entries(value).flat();
  return Buffer.concat([
    encodeInt32(Array.isArray(value) ? ARRAY : DICTIONARY, Object.keys(value).length),
    ...parts.map(encode),
  ]);
}

/** Sends a new request after the delay that each report specifies, as the tab does. */
function pollReports(socket: Socket, view: object | undefined, onReport: () => void): void {
  const request = encode([
    "godotecs:look",
    MAIN_THREAD,
    [{ world: 0, search: "", first: 0, subject: "", subjectWorld: 0, ...view }],
  ]);
  const sendRequest = () => socket.write(Buffer.concat([encodeInt32(request.length), request]));
  let pending = Buffer.alloc(0);
  socket.on("error", () => {});
  socket.on("data", (data: Buffer) => {
    pending = Buffer.concat([pending, data]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32LE()) {
      const message = pending.subarray(0, 4 + pending.readInt32LE());
      pending = pending.subarray(message.length);
      if (view && message.includes("godotecs:hello")) sendRequest();
      if (!message.includes("godotecs:report")) continue;
      onReport();
      setTimeout(sendRequest, message.readInt32LE(message.indexOf(encode("wait")) + 16)).unref();
    }
  });
}

export default async function ({ root, count, view, detached }: DebuggerParams): Promise<Benchmark> {
  const project = createTempDirectory();
  const entry = fileURLToPath(`${root}bench/suites/debugger/game.ts`);
  const godot = prepareGodotProject(root, project, { entry, outfile: join(project, "bench.js") });
  let metrics: { frame: number; entities: number };
  let reports = 0;
  const server = createServer((socket) => pollReports(socket.unref(), view, () => reports++)).listen(0, "127.0.0.1");
  await once(server, "listening");
  server.unref();
  const debug = detached ? [] : ["--remote-debug", `tcp://127.0.0.1:${(server.address() as AddressInfo).port}`];
  const args = ["--headless", "--fixed-fps", "60", ...debug, "--script", "res://bench/suites/debugger/game.gd"];
  const game = startProgram(godot, [...args, "--", "--game-bundle=res://bench.js"], project, {
    ENTITIES: String(count),
  });
  return {
    async run() {
      game.input.write("run\n");
      metrics = JSON.parse((await game.waitForLine(/^metrics (.*)/))[1]);
    },
    metric: () => metrics.frame,
    result: () => ({ entities: metrics.entities, reports }),
  };
}
