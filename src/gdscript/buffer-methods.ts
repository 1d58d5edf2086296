// The facade's methods for an entity's buffers.
import { EcsError } from "../core/errors.ts";
import type { Entity } from "../core/schema/entity.ts";
import type { BufferElement } from "../core/schema/types.ts";
import type { DynamicBuffer } from "../core/storage/buffers.ts";
import { validateArray, validateInt } from "../interop/arguments.ts";
import { getDefinitionByName } from "../interop/names.ts";
import { type FacadeContext, type Methods, validateAliveEntity, formatEntity } from "../runtime/facade-context.ts";

export function createBufferMethods(context: FacadeContext) {
  const { getWorld, variants } = context;

  function resolveArguments(entity: unknown, name: unknown): [Entity, BufferElement] {
    return [validateAliveEntity(context, entity), getDefinitionByName(name, "buffer")];
  }

  /** Returns undefined if `entity` has no such buffer, because `World.buffer` would create one. */
  function findBuffer(entity: Entity, element: BufferElement): DynamicBuffer | undefined {
    return getWorld().hasBuffer(entity, element) ? getWorld().buffer(entity, element) : undefined;
  }

  function resolveElement(variant: unknown, name: unknown, indexVariant: unknown): [DynamicBuffer, number] {
    const [entity, element] = resolveArguments(variant, name);
    const buffer = findBuffer(entity, element);
    const index = validateInt(indexVariant, '"index"');
    if (buffer && index >= 0 && index < buffer.length) return [buffer, index];
    const message = `"index" ${index} is out of range for the ${name} buffer of entity ${formatEntity(context, entity)}`;
    throw new EcsError("E234", `${message}, whose length is ${buffer?.length ?? 0}.`);
  }

  return {
    getBufferLength: (entity: unknown, name: unknown) => findBuffer(...resolveArguments(entity, name))?.length ?? 0,

    getBuffer(variant: unknown, name: unknown) {
      const [entity, element] = resolveArguments(variant, name);
      return Array.from(findBuffer(entity, element) ?? [], (values) => variants.toValues(element.type, values));
    },

    setBuffer(variant: unknown, name: unknown, elements: unknown) {
      const [entity, element] = resolveArguments(variant, name);
      const list = validateArray(elements, '"elements"');
      const converted = list.map((values) => variants.fromValues(element.type, values));
      const buffer = getWorld().buffer(entity, element);
      buffer.clear();
      for (const values of converted) buffer.push(values);
      return true;
    },

    pushBuffer(variant: unknown, name: unknown, values: unknown) {
      const [entity, element] = resolveArguments(variant, name);
      const converted = variants.fromValues(element.type, values);
      return getWorld().buffer(entity, element).push(converted);
    },

    getBufferElement(entity: unknown, name: unknown, indexVariant: unknown) {
      const [buffer, index] = resolveElement(entity, name, indexVariant);
      return variants.toValues(buffer.type, buffer.at(index));
    },

    setBufferElement(entity: unknown, name: unknown, indexVariant: unknown, values: unknown) {
      const [buffer, index] = resolveElement(entity, name, indexVariant);
      buffer.set(index, variants.fromValues(buffer.type, values));
      return true;
    },

    removeBufferElement(entity: unknown, name: unknown, indexVariant: unknown) {
      const [buffer, index] = resolveElement(entity, name, indexVariant);
      buffer.removeAt(index);
      return true;
    },

    clearBuffer(entity: unknown, name: unknown) {
      findBuffer(...resolveArguments(entity, name))?.clear();
      return true;
    },
  } satisfies Methods;
}
