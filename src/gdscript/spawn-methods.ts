// The facade's methods that create entities.
import { Parent } from "../core/schema/core-components.ts";
import { type Entity, INDEX_MASK } from "../core/schema/entity.ts";
import type { Entry } from "../core/schema/types.ts";
import { getRowCount } from "../core/storage/chunk-access.ts";
import { CHUNK_MASK, ROW_MASK } from "../core/storage/chunk-header.ts";
import type { World } from "../core/world/world.ts";
import { type Dictionary, validateDictionary, validateInt, isDictionary } from "../interop/arguments.ts";
import { getComponentByName, getFieldByName } from "../interop/names.ts";
import { type FacadeContext, type Methods, toEntityArray, validateAliveEntity } from "../runtime/facade-context.ts";
import { type FieldColumn, type RunIterator, getColumn } from "./column.ts";

type ColumnInput = readonly [column: FieldColumn, list: unknown];

const validateCount = (count: unknown): number => validateInt(count, '"count"', 0, INDEX_MASK);

/**
 * `entities` must be one batch that has not moved since its creation, so each run extends to the last row of its chunk.
 */
function createBatchRunIterator({ state }: World, entities: readonly Entity[]): RunIterator {
  return (visit) => {
    for (let offset = 0, length; offset < entities.length; offset += length) {
      const location = state.entities.locate(entities[offset]);
      const chunk = location & CHUNK_MASK;
      length = getRowCount(chunk) - (location & ROW_MASK);
      visit(chunk, location & ROW_MASK, length, offset);
    }
  };
}

export function createSpawnMethods(context: FacadeContext) {
  const { getWorld, variants, packed } = context;

  /** Removes from `components`, and returns, each list passed for a non-array field: it holds one value per entity. */
  function extractColumns(components: Dictionary): ColumnInput[] {
    const columns: ColumnInput[] = [];
    for (const [name, values] of Object.entries(components)) {
      const { type } = getComponentByName(name);
      if (!isDictionary(values)) continue;
      for (const [fieldName, value] of Object.entries(values)) {
        const isList = Array.isArray(value) || packed.findLength(value) !== undefined;
        if (!isList || getFieldByName(type, fieldName).field.kind === "array") continue;
        columns.push([getColumn(type, fieldName), value]);
        delete values[fieldName];
      }
    }
    return columns;
  }

  function spawnColumns(count: number, entries: Entry[], columns: ColumnInput[]): Entity[] {
    const writes = columns.map(([column, list]) => column.prepareWrite(context, list, count));
    const entities = getWorld().createMany(count, ...entries);
    for (const write of writes) write(createBatchRunIterator(getWorld(), entities));
    return entities;
  }

  /** For values that determine an entity's archetype, or that an `onAdd` observer must see. */
  function spawnIndividually(count: number, entries: Entry[], columns: ColumnInput[]): Entity[] {
    const lists = columns.map(([column, list]) => column.validateValues(context, list, count));
    const targets = columns.map(([{ type }]) => entries.find((entry) => entry.type === type)!.values as Dictionary);
    lists.forEach((list, index) => columns[index][0].type === Parent.type && list.forEach(validateParent));
    const targetWorld = getWorld();
    return Array.from({ length: count }, (_, entityIndex) => {
      columns.forEach(([{ path }], index) => (targets[index][path[0]] = lists[index][entityIndex]));
      return targetWorld.create(...entries);
    });
  }

  /** The parent is the only value that the world can still reject, so it is validated before any entity is created. */
  function validateParent(parent: unknown): void {
    if (parent) validateAliveEntity(context, variants.toEntity(parent as Entity), '"parent"');
  }

  return {
    spawn: (components: unknown) => variants.toEntity(getWorld().create(...variants.fromComponents(components))),

    spawnMany(countVariant: unknown, components: unknown) {
      const count = validateCount(countVariant);
      const columns = extractColumns(validateDictionary(components, '"components"'));
      const entries = variants.fromComponents(components);
      const isObserved = entries.some(({ type }) => getWorld().state.onAdd.isObserved(type));
      const needsIndividualSpawn = columns.some(([{ type }]) => isObserved || !type.plain);
      return toEntityArray(context, (needsIndividualSpawn ? spawnIndividually : spawnColumns)(count, entries, columns));
    },

    instantiate(prefab: unknown, components: unknown) {
      const entries = variants.fromComponents(components);
      validateParent((entries.find(({ type }) => type === Parent.type)?.values as Dictionary | undefined)?.value);
      const targetWorld = getWorld();
      const instance = targetWorld.instantiate(validateAliveEntity(context, prefab, '"prefab"'));
      for (const entry of entries) targetWorld.set(instance, entry);
      return variants.toEntity(instance);
    },

    instantiateMany: (prefab: unknown, count: unknown) =>
      toEntityArray(
        context,
        getWorld().instantiateMany(validateAliveEntity(context, prefab, '"prefab"'), validateCount(count)),
      ),
  } satisfies Methods;
}
