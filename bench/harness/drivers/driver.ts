// Serves the requests that contender.ts describes, in Node or in Godot's host.
import { readSync, writeSync } from "node:fs";
import type { Benchmark } from "../types.ts";

/** `entries` is the contender's module. */
export async function serve(
  entries: Record<string, (params: unknown) => Benchmark | Promise<Benchmark>>,
): Promise<void> {
  const contender = await entries[process.env.BENCH_ENTRY!](JSON.parse(process.env.BENCH_PARAMS!));
  const input = Buffer.alloc(256);
  sendReply({});
  for (let length; (length = readSync(0, input)) > 0;) {
    const [request, duration, batch] = input.toString("utf8", 0, length).trim().split(" ");
    if (request === "result") sendReply({ result: await contender.result() });
    else
      sendReply({
        times: await timeBatches(contender, Number(duration), Number(batch)),
        metric: await contender.metric?.(),
      });
  }
}

async function timeBatches({ run }: Benchmark, duration: number, batch: number): Promise<number[]> {
  const times: number[] = [];
  const isAsync = run.constructor.name === "AsyncFunction";
  const end = performance.now() + duration / 1e6;
  let now = performance.now();
  do {
    const start = now;
    if (isAsync) for (let i = 0; i < batch; i++) await run();
    else runBatch(run, batch);
    now = performance.now();
    times.push(Math.round((now - start) * 1e6));
  } while (now < end);
  return times;
}

function runBatch(run: () => unknown, batch: number): void {
  for (let i = 0; i < batch; i++) run();
}

function sendReply(message: object): void {
  // JSON has no infinity, but a number too large for a double reads back as one.
  const json = JSON.stringify(message, (_, value) => (value === Infinity ? "∞" : value)).replaceAll('"∞"', "1e999");
  const bytes = Buffer.from(`\n@@bench ${json}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}
