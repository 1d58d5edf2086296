import { foreignJob } from "godotecs";
import { DELTA } from "./data.ts";
import { populate } from "./godotecs.ts";
import type { CountParams } from "../../cases.ts";
import type { Benchmark } from "../../harness/types.ts";

export function run(params: CountParams): Benchmark {
  const { query, result } = populate(params);
  const move = foreignJob(Buffer.from(process.env.MOVE_WASM!, "base64"), "move");
  return { run: () => query.run(move, DELTA), result };
}
