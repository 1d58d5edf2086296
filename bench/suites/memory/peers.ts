import moveBecsy from "../move/becsy.ts";
import moveBitecs from "../move/bitecs.ts";
import moveKoota from "../move/koota.ts";
import moveMiniplex from "../move/miniplex.ts";
import movePiecs from "../move/piecs.ts";
import { withMemoryMetric } from "./heap.ts";

export const becsy = withMemoryMetric(moveBecsy);
export const bitecs = withMemoryMetric(moveBitecs);
export const koota = withMemoryMetric(moveKoota);
export const miniplex = withMemoryMetric(moveMiniplex);
export const piecs = withMemoryMetric(movePiecs);
