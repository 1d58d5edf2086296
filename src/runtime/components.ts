import { singleton } from "../core/schema/define.ts";
import { field } from "../core/schema/field.ts";

/** The world's tick at the last synchronization with the bridges. */
export const BridgeClock = singleton("BridgeClock", { tick: field.f64() });
