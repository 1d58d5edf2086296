// Code fragments for the row routines. A row is identified by a variable prefix: "to" means `toChunk` and `toRow`. The
// fragments expect `store` in scope, and `version` as the change version to write.
import { INDEX_MASK } from "../schema/entity.ts";
import { collectLaneValues, isUnrolled, storeLaneValues } from "../schema/lane-loops.ts";
import { SCALAR_SHIFT } from "../schema/scalars.ts";
import type { Lane } from "../schema/shape.ts";
import type { ValueCode } from "../schema/value-code.ts";
import { heap } from "./arena.ts";
import { setBit, testBit } from "./bits.ts";
import { CHUNK_MASK, ENTITY_LANE_OFFSET, ROW_MASK, STRUCTURAL_VERSION_OFFSET } from "./chunk-header.ts";
import type { Column, Layout } from "./layout.ts";

export const ROW_SCOPE = { heap, setBit, testBit, collectLaneValues, storeLaneValues };

/** Runs of more adjacent lanes than this are copied by a loop. */
const MAX_UNROLLED_COPIES = 256;

/** A lane common to two layouts: its byte offset in each, and log2 of its scalar size. */
export interface LanePair {
  readonly from: number;
  readonly to: number;
  readonly shift: number;
}

/** Lanes are copied by scalar size only. An f32 is copied as an i32, which preserves its bit pattern. */
export const VIEW_BY_SHIFT = ["u8", "u16", "i32", "f64"] as const;

/** The entity lane, then the lanes of every component that both layouts have. */
export function getCommonLanes(source: Layout, target: Layout): LanePair[] {
  const pairs = [{ from: ENTITY_LANE_OFFSET, to: ENTITY_LANE_OFFSET, shift: 3 }];
  for (const column of target.dataColumns) {
    const sourceColumn = source.findColumn(column.type);
    for (const lane of sourceColumn ? column.type.lanes : []) {
      const shift = SCALAR_SHIFT[lane.scalar];
      pairs.push({ from: source.getLaneOffset(sourceColumn!, lane), to: target.getLaneOffset(column, lane), shift });
    }
  }
  return pairs;
}

// `| 0` avoids V8's overflow check on each sum.
function emitElement(view: string, shift: number, row: string, offset: number, displacement = ""): string {
  return `heap.${view}[((${row}Chunk >> ${shift}) + ${row}Row + ${offset >> shift}${displacement}) | 0]`;
}

export function emitEntity(row: string): string {
  return emitElement("f64", 3, row, ENTITY_LANE_OFFSET);
}

/** Declares the chunk and row variables of `row` from the location variable of that name. */
export function emitSplitLocation(row: string): string {
  return `const ${row}Chunk = ${row} & ${CHUNK_MASK}, ${row}Row = ${row} & ${ROW_MASK};`;
}

/** Groups lanes of one size that are adjacent in both layouts, such as the elements of an array. */
function groupAdjacentLanes(source: Layout, target: Layout): LanePair[][] {
  const groups: LanePair[][] = [];
  for (const lane of getCommonLanes(source, target)) {
    const previous = groups.at(-1)?.at(-1);
    const isAdjacent =
      previous?.shift === lane.shift &&
      lane.from - previous.from === source.capacity << lane.shift &&
      lane.to - previous.to === target.capacity << lane.shift;
    if (isAdjacent) groups.at(-1)!.push(lane);
    else groups.push([lane]);
  }
  return groups;
}

/** Enables the components that only `target` has. */
export function emitCopyRow(source: Layout, target: Layout, from: string, to: string): string {
  const emitCopyLane = (
    { shift, ...offsets }: LanePair,
    fromDisplacement?: string,
    toDisplacement?: string,
  ): string => {
    const view = VIEW_BY_SHIFT[shift];
    return `${emitElement(view, shift, to, offsets.to, toDisplacement)} = ${emitElement(view, shift, from, offsets.from, fromDisplacement)};`;
  };
  const lanes = groupAdjacentLanes(source, target).flatMap((group) => {
    if (group.length <= MAX_UNROLLED_COPIES) return group.map((lane) => emitCopyLane(lane));
    const body = emitCopyLane(group[0], ` + lane * ${source.capacity}`, ` + lane * ${target.capacity}`);
    return `for (let lane = 0; lane < ${group.length}; lane++) ${body}`;
  });
  const bits = target.maskedColumns.map((column) => {
    const sourceColumn = source.findColumn(column.type);
    return emitSetEnabled(
      column,
      to,
      sourceColumn ? `testBit(${from}Chunk + ${sourceColumn.mask}, ${from}Row)` : "true",
    );
  });
  return [...lanes, ...bits].join("\n");
}

export function emitSetEnabled(column: Column, row: string, isEnabled: string): string {
  return `setBit(${row}Chunk + ${column.mask}, ${row}Row, ${isEnabled});`;
}

/** Sets the entity table location of the entity in row `origin` to `row`. */
export function emitSetLocation(origin: string, row: string): string {
  const slot = `(store.entities.address >> 2) + ((${emitEntity(origin)} & ${INDEX_MASK}) << 1) + 1`;
  return `heap.i32[(${slot}) | 0] = (${row}Chunk + ${row}Row) | 0;`;
}

function emitMarkChanged(row: string): string {
  return `heap.f64[(${row}Chunk + ${STRUCTURAL_VERSION_OFFSET}) >> 3] = version;`;
}

/**
 * Appends the row "to" to `archetype`, and declares `version`. This is the only fragment that can run out of memory.
 */
export function emitAppendRow(layout: Layout, archetype: string): string {
  return `
    if (${archetype}.tailRows === ${layout.capacity}) ${archetype}.addChunk();
    const toChunk = ${archetype}.tail, toRow = ${archetype}.tailRows, version = ++store.version;
    heap.i32[toChunk >> 2] = ${archetype}.tailRows = (toRow + 1) | 0;
    ${emitMarkChanged("to")}`;
}

/** Swap-removes the row "from": the last row of `archetype` replaces it. */
export function emitRemoveRow(layout: Layout, archetype: string): string {
  return `
    const lastChunk = ${archetype}.tail, lastRow = (${archetype}.tailRows - 1) | 0;
    if (lastChunk !== fromChunk || lastRow !== fromRow) {
      ${emitSetLocation("last", "from")}
      ${emitCopyRow(layout, layout, "last", "from")}
      ${emitMarkChanged("from")}
    }
    heap.i32[lastChunk >> 2] = ${archetype}.tailRows = lastRow;
    ${emitMarkChanged("last")}
    if (lastRow === 0) ${archetype}.releaseLastChunk();`;
}

/**
 * Returns two fragments: one validates the variable `values` into locals, the other stores those or the defaults in the
 * row "to".
 */
export function emitInitialValues(
  layout: Layout,
  column: Column,
  code: ValueCode,
  values: string,
): [validateCode: string, storeCode: string] {
  if (!isUnrolled(column.type)) {
    const target = `heap, toChunk + ${column.offset}, ${layout.capacity}, toRow, store.refs`;
    return [
      `const ${values}Lanes = collectLaneValues(${code.name}, ${values});`,
      `storeLaneValues(${code.name}, ${values}Lanes, true, ${target});`,
    ];
  }
  const { lanes } = column.type;
  const getLocalName = (lane: Lane): string => `${values}Lane${lane.index}`;
  const emitTarget = (lane: Lane): string =>
    emitElement(lane.scalar, SCALAR_SHIFT[lane.scalar], "to", layout.getLaneOffset(column, lane));
  const defaults = lanes.map((lane) => `let ${getLocalName(lane)} = ${code.generateDefault(lane)};`);
  return [
    [
      ...defaults,
      code.generateValidation(values, "undefined", (lane, value) => `${getLocalName(lane)} = ${value};`),
    ].join("\n"),
    lanes
      .map((lane) => `${emitTarget(lane)} = ${code.generateEncode(lane, getLocalName(lane), "store.refs")};`)
      .join("\n"),
  ];
}
