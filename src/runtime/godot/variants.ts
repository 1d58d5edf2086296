// The conversions of src/interop/variants.ts, bound to the engine's types.
import { Color, Quaternion, Resource, ResourceLoader, Vector2, Vector2i, Vector3, Vector4 } from "godot";
import { activeWorld } from "./active-world.ts";
import type { EngineTypes } from "../../interop/engine-types.ts";
import { Variants } from "../../interop/variants.ts";
import { asFloat } from "../../interop/godot/convert.ts";

interface Packed {
  size(): number;
  get(index: number): unknown;
}

function unpackArray(value: unknown): unknown[] | undefined {
  if (!/^Packed\w+Array$/.test(value?.constructor?.name ?? "")) return undefined;
  const packed = value as Packed;
  return Array.from({ length: packed.size() }, (_, index) => packed.get(index));
}

const engine: EngineTypes = {
  vectors: { vec2: Vector2, vec3: Vector3, vec4: Vector4, quat: Quaternion, color: Color } as EngineTypes["vectors"],
  Vector2i,
  asFloat,
  unpack: unpackArray,
  findResourcePath: (value) => (value instanceof Resource ? value.resource_path : undefined),
  load: (path) => (ResourceLoader.exists(path) ? ResourceLoader.load(path) : null),
};

/** Converts component values and the active world's handles to and from Godot's types. */
export const variants = new Variants(engine, activeWorld);
