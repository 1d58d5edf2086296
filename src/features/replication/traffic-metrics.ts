import type { World } from "../../core/world/world.ts";
import { ReplicationServer } from "./server/server.ts";
import type { ReplicationEndpoint } from "./replication-endpoint.ts";

/** Returns a function that samples traffic metrics for the debugger. Rates cover the steps since its previous call. */
export function createTrafficSampler(
  endpoint: ReplicationEndpoint,
): (world: World) => Record<string, number | string> | undefined {
  let previous = { ...endpoint.traffic, tick: endpoint.tick };
  return (world) => {
    if (world !== endpoint.world) return undefined;
    const current = { ...endpoint.traffic, tick: endpoint.tick };
    const seconds = Math.max(1, current.tick - previous.tick) / endpoint.stepsPerSecond;
    const metrics = {
      Role:
        endpoint instanceof ReplicationServer
          ? `Server, with ${endpoint.peers.length} joined`
          : `Client ${endpoint.peer}`,
      "Replicated entities": endpoint.entityCount,
      "Bytes sent a second": Math.round((current.bytesSent - previous.bytesSent) / seconds),
      "Bytes received a second": Math.round((current.bytesReceived - previous.bytesReceived) / seconds),
      "Packets dropped": current.packetsDropped,
      "Inputs dropped": current.inputsDropped,
    };
    previous = current;
    return metrics;
  };
}
