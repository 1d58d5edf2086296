// The facade with plain mocks of Godot's value types. test/gdscript/godot tests it with the engine's types.
import { type Entity, World } from "godotecs";
import { createLifetimeMethods } from "../../src/features/lifetime/gdscript-methods.ts";
import { createTransformMethods } from "../../src/features/transform/gdscript-methods.ts";
import { createFacadeMethods } from "../../src/gdscript/methods.ts";
import { Variants } from "../../src/interop/variants.ts";
import type { FacadeContext, PackedKind } from "../../src/runtime/facade-context.ts";

function createValueType(name: string, members: string) {
  const type = class {
    constructor(...values: number[]) {
      [...members].forEach((member, index) => (this[member] = values[index]));
    }
  };
  return Object.defineProperty(type, "name", { value: name });
}

export const Vector2 = createValueType("Vector2", "xy");
export const Vector2i = createValueType("Vector2i", "xy");
export const Vector3 = createValueType("Vector3", "xyz");
export const Vector4 = createValueType("Vector4", "xyzw");
export const Quaternion = createValueType("Quaternion", "xyzw");
export const Color = createValueType("Color", "rgba");

export class Resource {
  constructor(readonly path: string) {}
}

const ELEMENT_BYTES = {
  Byte: 1,
  Int32: 4,
  Int64: 8,
  Float32: 4,
  Float64: 8,
  Vector2: 8,
  Vector3: 12,
  Vector4: 16,
  Color: 16,
};
const getElementBytes = (kind: PackedKind) => ELEMENT_BYTES[kind.slice("Packed".length, -"Array".length)];

export class Packed {
  constructor(
    readonly kind: PackedKind,
    readonly memory: ArrayBufferLike,
  ) {}
}

const engine = {
  vectors: { vec2: Vector2, vec3: Vector3, vec4: Vector4, quat: Quaternion, color: Color },
  Vector2i,
  asFloat: (value) => value,
  unpack: () => undefined,
  findResourcePath: (value) => (value instanceof Resource ? value.path : undefined),
  load: (path) => new Resource(path),
};
export const variants = new Variants(engine);

export function createFacade(world = new World()) {
  const reported: unknown[] = [];
  const context: FacadeContext = {
    variants,
    packed: {
      create(kind, count, fill) {
        const array = new Packed(kind, new ArrayBuffer(count * getElementBytes(kind)));
        fill(array.memory);
        return array;
      },
      isKind: (value, kind) => value instanceof Packed && value.kind === kind,
      findLength: (value) =>
        value instanceof Packed ? value.memory.byteLength / getElementBytes(value.kind) : undefined,
      read: (array, reader) => reader((array as Packed).memory),
      fromStrings: (strings) => strings,
      fromEntities: (entities) => entities.map((entity: Entity) => variants.toEntity(entity)),
    },
    getWorld: () => world,
    runInWorld: (_world, action) => action(),
    createCallback: (value) => ({ isValid: () => !value.isFreed, call: value, release() {} }),
    createCallable: (dispatch) => dispatch,
    report: (error) => reported.push(error),
    reportOnce: (error) => reported.push(error),
  };
  const ecs = {
    ...createFacadeMethods(context),
    ...createTransformMethods(context),
    ...createLifetimeMethods(context),
  };
  return { world, ecs, reported };
}
