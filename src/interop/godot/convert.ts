// Conversion between plain JavaScript data and functions and their Godot equivalents.
import { type Callable, is_instance_id_valid } from "godot";
import { platform } from "./platform.ts";

/**
 * Deep-copies `value`, converting each GArray to an array and each GDictionary to an object (a Map if a key is not a
 * string).
 */
export function toPlain(value: unknown): unknown {
  return platform.toPlain(value);
}

/** Deep-copies `value`, converting each array to a GArray and each plain object or Map to a GDictionary. */
export function toGodot(value: unknown): unknown {
  return platform.toGodot(value);
}

/**
 * Marks `value` as a float in data for `toGodot` or in a result for GDScript. An unmarked integer converts to an int.
 */
export function asFloat(value: number): unknown {
  return Number.isInteger(value) ? platform.asFloat(value) : value;
}

/** The options of `plainCallable`. */
export interface CallableOptions {
  /** The `this` of the function. */
  self?: unknown;
  /** Returns the result to use if the function throws. The default result is null. */
  fallback?: () => unknown;
  /** Passes GArray and GDictionary arguments unconverted, instead of through `toPlain`. */
  raw?: boolean;
  /** A GDScript Callable that returns the result for a call from another thread. The default result is null. */
  standIn?: Callable;
  /** The GDScript method that the function implements, such as "Ecs.spawn", for error messages. */
  callName?: string;
}

/** Wraps `fn` in a Callable that takes and returns plain data. An exception is printed and never aborts the caller. */
export function plainCallable(fn: (...args: never[]) => unknown, options: CallableOptions = {}): Callable {
  const { self, fallback = () => null, raw, standIn, callName } = options;
  return platform.callable(fn, self, fallback, !raw, standIn, callName);
}

/**
 * Returns a predicate for whether `callable`, which must be valid now, is still valid. `is_valid` alone is
 * insufficient: for a lambda that uses `self` it reads the freed object, and returns true once another object reuses
 * that memory.
 */
export function watchCallable(callable: Callable): () => boolean {
  const ownerId = callable.get_object_id();
  // A RefCounted's id has the top bit set, which GodotJS cannot represent. A lambda keeps such an object alive anyway.
  const isFreeable = ownerId > 0 && ownerId < 2 ** 63;
  return () => (!isFreeable || is_instance_id_valid(ownerId)) && callable.is_valid();
}
