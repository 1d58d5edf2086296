import type { VectorKind } from "../core/schema/field-kinds.ts";

export interface Vector2i {
  readonly x: number;
  readonly y: number;
}

/**
 * The Godot types that the conversions depend on. src/runtime/godot/variants.ts provides the engine's implementation.
 */
export interface EngineTypes {
  /** Vector2, Vector3, Vector4, Quaternion and Color. Each constructor takes the members in order. */
  readonly vectors: Readonly<Record<VectorKind, new (...members: number[]) => object>>;
  readonly Vector2i: new (x: number, y: number) => Vector2i;
  /** Wraps `value` so that it converts to a float even if it is an integer. */
  asFloat(value: number): unknown;
  /** Returns the elements of a packed array, or undefined for any other `value`. */
  unpack(value: unknown): unknown[] | undefined;
  /** Returns the path of a Resource ("" if it has no file), or undefined for any other `value`. */
  findResourcePath(value: unknown): string | undefined;
  /** Loads the Resource at `path`. Returns null if it does not exist. */
  load(path: string): object | null;
}
