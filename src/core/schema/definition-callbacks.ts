// A definition's callbacks run in the middle of an operation on a world, whose contents must not be replaced meanwhile.
import type { TypeOptions } from "./component-type.ts";

const CALLBACK_KEYS = ["factory", "clone", "save", "load", "migrate"] as const;

let callCount = 0;
let activeCallId = 0;

/** Identifies the innermost call of a definition's callback that is in progress, or is 0 if there is none. */
export function getActiveCallId(): number {
  return activeCallId;
}

/** Returns a copy of `options` whose callbacks set the active call id while they run. */
export function trackCallbacks(options: TypeOptions): TypeOptions {
  const tracked = { ...options };
  for (const key of CALLBACK_KEYS) {
    const callback = options[key];
    if (typeof callback === "function") tracked[key] = trackCallback(callback as never) as never;
  }
  return tracked;
}

function trackCallback(callback: (...args: unknown[]) => unknown): unknown {
  const tracked = (...args: unknown[]): unknown => {
    const outerCallId = activeCallId;
    activeCallId = ++callCount;
    try {
      return callback(...args);
    } finally {
      activeCallId = outerCallId;
    }
  };
  // Deep copies analyze the source text of a factory.
  return Object.assign(tracked, { toString: () => String(callback) });
}
