export { type ClientOptions, ReplicationClient } from "./client/client.ts";
export type { InterestFilter } from "./server/interest.ts";
export { ReplicationServer, type ServerOptions } from "./server/server.ts";
export type { InputContext, InputHandler } from "./wire/inputs.ts";
export type { Traffic, Transport } from "./wire/protocol.ts";
export type { Quantization } from "./wire/schema.ts";
