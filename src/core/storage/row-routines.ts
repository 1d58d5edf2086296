// Each single-entity structural change runs a routine generated for its layouts: straight-line code with constant
// offsets, which is about three times as fast as generic functions.
import type { ComponentType } from "../schema/component-type.ts";
import type { Entity } from "../schema/entity.ts";
import { compileExpression } from "../schema/generate.ts";
import type { Entry } from "../schema/types.ts";
import { ValueCode } from "../schema/value-code.ts";
import type { Archetype } from "./archetype.ts";
import type { Layout } from "./layout.ts";
import * as row from "./row-code.ts";
import type { Store } from "./store.ts";

/** Copies a row between two locations. */
export type CopyRow = (from: number, to: number) => void;
/** Moves a row to the end of another archetype, and returns its new location. */
export type MoveRow = (store: Store, source: Archetype, target: Archetype, from: number) => number;
/**
 * Moves a row and initializes the new component from `values`. Returns false, with no effect, if reading `values`
 * modified the world.
 */
export type AddToRow = (store: Store, source: Archetype, target: Archetype, from: number, values: unknown) => boolean;
/** Removes a row. The caller must free its entity table slot. */
export type RemoveRow = (store: Store, source: Archetype, from: number) => void;
/** Creates an entity that has only plain components. */
export type CreateRow = (store: Store, target: Archetype, entries: readonly Entry[]) => Entity;

/** The routines that move a row from one layout to another. Each is generated on first use. */
export class Transition {
  readonly lanes: readonly row.LanePair[];
  copy: CopyRow;
  move: MoveRow;
  add: AddToRow;

  constructor(source: Layout, target: Layout) {
    this.lanes = row.getCommonLanes(source, target);
    this.copy = (...args) => (this.copy = generateCopy(source, target))(...args);
    this.move = (...args) => (this.move = generateMove(source, target))(...args);
    this.add = (...args) => (this.add = generateAdd(source, target))(...args);
  }
}

function generateCopy(source: Layout, target: Layout): CopyRow {
  const body = [
    row.emitSplitLocation("from"),
    row.emitSplitLocation("to"),
    row.emitCopyRow(source, target, "from", "to"),
  ];
  return compileExpression(`function copyRow(from, to) { ${body.join("\n")} }`, row.ROW_SCOPE);
}

function emitMove(source: Layout, target: Layout): string {
  return `
    ${row.emitSplitLocation("from")}
    ${row.emitAppendRow(target, "target")}
    ${row.emitSetLocation("from", "to")}
    ${row.emitCopyRow(source, target, "from", "to")}
    ${row.emitRemoveRow(source, "source")}`;
}

function generateMove(source: Layout, target: Layout): MoveRow {
  const body = `${emitMove(source, target)} return (toChunk + toRow) | 0;`;
  return compileExpression(`function moveRow(store, source, target, from) { ${body} }`, row.ROW_SCOPE);
}

function generateAdd(source: Layout, target: Layout): AddToRow {
  const column = target.columns.find(({ type }) => !source.findColumn(type))!;
  const code = new ValueCode(column.type);
  const [validateCode, storeCode] = row.emitInitialValues(target, column, code, "values");
  return compileExpression(
    `function addToRow(store, source, target, from, values) {
      const versionBefore = store.version;
      ${validateCode}
      if (store.version !== versionBefore) return false;
      ${emitMove(source, target)}
      ${storeCode}
      return true;
    }`,
    { ...row.ROW_SCOPE, ...code.scope },
  );
}

export function generateRemove(layout: Layout): RemoveRow {
  return compileExpression(
    `function removeRow(store, source, from) {
      const version = ++store.version;
      ${row.emitSplitLocation("from")}
      ${row.emitRemoveRow(layout, "source")}
      store.entityCount--;
    }`,
    row.ROW_SCOPE,
  );
}

/** Returns the cached routine that creates a row from entries of `types`, in that order. */
export function getCreateRoutine(layout: Layout, types: readonly ComponentType[]): CreateRow {
  const { createRoutines } = layout;
  const key = types.map((type) => type.index).join();
  if (!createRoutines.has(key)) createRoutines.set(key, generateCreate(layout, types));
  return createRoutines.get(key)!;
}

function generateCreate(layout: Layout, types: readonly ComponentType[]): CreateRow {
  const codes = types.map((type, i) => new ValueCode(type, `struct${i}`));
  const parts = types.map((type, i) => row.emitInitialValues(layout, layout.getColumn(type), codes[i], `values${i}`));
  return compileExpression(
    `function createRow(store, target, entries) {
      ${parts.map(([validateCode], i) => `const values${i} = entries[${i}].values; ${validateCode}`).join("\n")}
      const { entities } = store;
      entities.ensureCapacity(1);
      ${row.emitAppendRow(layout, "target")}
      const entity = ${row.emitEntity("to")} = entities.allocateSlot((toChunk + toRow) | 0);
      store.entityCount++;
      ${parts.map(([, storeCode]) => storeCode).join("\n")}
      ${layout.maskedColumns.map((column) => row.emitSetEnabled(column, "to", "true")).join("\n")}
      return entity;
    }`,
    Object.assign({}, row.ROW_SCOPE, ...codes.map((code) => code.scope)),
  );
}
