import type { Contender } from "./harness/types.ts";

/** The JavaScript peers, as contenders whose files are in the suite's directory. */
export const PEERS: Contender[] = [
  { name: "bitECS", file: "bitecs.ts", package: "bitecs" },
  { name: "koota", file: "koota.ts", package: "koota" },
  { name: "miniplex", file: "miniplex.ts", package: "miniplex" },
  { name: "becsy", file: "becsy.ts", package: "@lastolivegames/becsy" },
  { name: "piecs", file: "piecs.ts", package: "piecs" },
].map((peer) => ({ ...peer, plugin: false }));

export const PEER_NAMES = PEERS.map(({ name }) => name);
