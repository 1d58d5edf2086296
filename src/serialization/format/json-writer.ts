import { makeEntity } from "../../core/schema/entity.ts";
import { type ColumnImage, type WorldImage, isRowEnabled, readRow, getVersion } from "../image.ts";
import { InstanceSaver } from "../instances/instance-writer.ts";
import { writeCommon } from "./common.ts";
import { wrapJson } from "./json-frame.ts";
import type { Json } from "./parse.ts";
import { ValueWriter, writeHandle } from "./values.ts";

interface EntityJson {
  readonly id: string;
  readonly components: Json;
  disabled?: string[];
  buffers?: Record<string, Json[]>;
  links?: Record<string, string[]>;
}

/** Has no prototype, because its keys are user-defined names, which may include `__proto__`. */
function createDictionary<T>(): Record<string, T> {
  return Object.create(null);
}

/** Entities are written in query iteration order, which is part of the world's state. */
export function writeJson(image: WorldImage): string {
  const writer = new ValueWriter();
  const saver = new InstanceSaver(image);
  const formatId = (index: number): string => writeHandle(makeEntity(index, getVersion(image, index)));
  const writeColumnValues = ({ type, lanes, shared, instances }: ColumnImage, row: number): unknown =>
    instances ? saver.save(type, instances[row]) : writer.writeValues(type, shared ?? readRow(type, lanes ?? [], row));

  const common = writeCommon(image, writer);
  const entities = new Map<number, EntityJson>();
  for (const table of image.tables) {
    table.entities.forEach((index, row) => {
      const entity: EntityJson = { id: formatId(index), components: createDictionary() };
      for (const column of table.columns) {
        entity.components[column.type.name] = writeColumnValues(column, row);
        if (!isRowEnabled(column.enabled, row)) (entity.disabled ??= []).push(column.type.name);
      }
      entities.set(index, entity);
    });
  }
  for (const { type, owners, lengths, lanes } of image.buffers) {
    let row = 0;
    owners.forEach((owner, i) => {
      const elements = Array.from({ length: lengths[i] }, () => writer.writeValues(type, readRow(type, lanes, row++)));
      (entities.get(owner)!.buffers ??= createDictionary())[type.name] = elements;
    });
  }
  for (const { type, sources, targets } of image.links) {
    sources.forEach((source, i) => {
      const links = (entities.get(source)!.links ??= createDictionary());
      (links[type.name] ??= []).push(formatId(targets[i]));
    });
  }
  return wrapJson({
    ...common,
    objects: saver.sharedJson,
    entities: [...entities.values()],
    free: Array.from(image.free, formatId),
  });
}
