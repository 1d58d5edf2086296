// The packed arrays in which the facade passes columns to and from GDScript.
import {
  type GArray,
  PackedByteArray,
  PackedColorArray,
  PackedFloat32Array,
  PackedFloat64Array,
  PackedInt32Array,
  PackedInt64Array,
  PackedStringArray,
  PackedVector2Array,
  PackedVector3Array,
  PackedVector4Array,
  Variant,
  bytes_to_var,
} from "godot";
import { type Entity, INDEX_MASK, NULL_ENTITY, VERSION_UNIT } from "../../core/schema/entity.ts";
import type { PackedArrays, PackedKind } from "../facade-context.ts";
import { activeWorld } from "./active-world.ts";
import { type PackedNumbers, fillPacked, readPacked, releasePacked } from "../../interop/godot/packed.ts";
import { platform } from "../../interop/godot/platform.ts";

const CLASSES: Record<PackedKind, new () => PackedNumbers> = {
  PackedByteArray,
  PackedColorArray,
  PackedFloat32Array,
  PackedFloat64Array,
  PackedInt32Array,
  PackedInt64Array,
  PackedVector2Array,
  PackedVector3Array,
  PackedVector4Array,
};

const ALL_CLASSES = [PackedStringArray, ...Object.values(CLASSES)];
const { TYPE_ARRAY, TYPE_VECTOR2I } = Variant.Type;
/** Flag in the header of a serialized Array: the next word is the built-in type of the elements. */
const TYPED_ARRAY = 1 << 16;

// Arrays recently passed to or from GDScript. They are released explicitly: waiting for the garbage collector would
// accumulate megabytes of columns, and each new column would need newly mapped pages.
const trackedArrays = new Set<object>();

function trackArray<T extends object>(array: T): T {
  trackedArrays.add(array);
  return array;
}

/** Releases the tracked arrays. GDScript's copies remain valid. */
export function releaseTrackedArrays(): void {
  if (trackedArrays.size === 0) return;
  for (const array of trackedArrays) platform.drop(array);
  trackedArrays.clear();
}

/** Godot has no packed array of Vector2i, but it decodes a serialized Array in one call. */
function createEntityArray(entities: readonly Entity[]): GArray {
  const { handleTags } = activeWorld().state;
  const bytes = fillPacked(new PackedByteArray(), 12 + entities.length * 12, ({ buffer }) => {
    const words = new Int32Array(buffer);
    words.set([TYPE_ARRAY | TYPED_ARRAY, TYPE_VECTOR2I, entities.length]);
    const tag = handleTags.findUniformTag();
    for (let i = 0, offset = 3; i < entities.length; i++, offset += 3) {
      const entity = entities[i];
      const index = entity & INDEX_MASK;
      const version = (entity / VERSION_UNIT) | 0;
      words[offset] = TYPE_VECTOR2I;
      words[offset + 1] = entity === NULL_ENTITY ? -1 : index;
      words[offset + 2] = tag === undefined || version === 0 ? handleTags.encodeVersion(index, version) : version ^ tag;
    }
  });
  const array = bytes_to_var(bytes) as GArray;
  releasePacked(bytes);
  return array;
}

export const packedArrays: PackedArrays = {
  isKind: (value, kind) => value instanceof CLASSES[kind],
  read: (array, reader) => readPacked(trackArray(array as PackedNumbers), ({ buffer }) => reader(buffer)),
  fromStrings: platform.createPackedStrings,

  findLength(value) {
    const isPacked = ALL_CLASSES.some((type) => value instanceof type);
    return isPacked ? (value as PackedNumbers).size() : undefined;
  },

  create(kind, count, fill) {
    releaseTrackedArrays();
    if (kind === "PackedVector4Array") return trackArray(platform.createVector4Array(count, fill));
    return trackArray(fillPacked(new CLASSES[kind](), count, ({ buffer }) => fill(buffer)));
  },

  fromEntities(entities) {
    releaseTrackedArrays();
    return trackArray(createEntityArray(entities));
  },
};
