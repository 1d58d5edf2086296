// Generates the driver module, which iterates over a selection and calls the user's function on each run of matching
// rows.
import {
  RECORD,
  getColumnWordIndex,
  getRecordWordCount,
  getVersionWordIndex,
} from "../../compiler/backend/selection-layout.ts";
import { getLocal, constI32, setLocal } from "../../compiler/backend/simd.ts";
import { FRAME } from "../../compiler/ir/ir.ts";
import { SCALAR_SHIFT } from "../../core/schema/scalars.ts";
import type { Lane } from "../../core/schema/shape.ts";
import { MAX_PAGES } from "../../core/storage/arena.ts";
import type { ForeignModule } from "./module.ts";

/** A lane of one of the query's arguments. */
export class SelectedLane {
  readonly column: number;
  readonly lane: Lane;

  constructor(column: number, lane: Lane) {
    this.column = column;
    this.lane = lane;
  }
}

const FROM_DOUBLE: Readonly<Record<string, (value: string) => string>> = {
  i32: (value) => `(i32.wrap_i64 (i64.trunc_sat_f64_s ${value}))`,
  f32: (value) => `(f32.demote_f64 ${value})`,
  f64: (value) => value,
};

const emitAdd = (a: string, b: string): string => `(i32.add ${a} ${b})`;
const loadRecordWord = (index: number): string => `(i32.load offset=${index * 4} ${getLocal("$entry")})`;
const loadFrameSlot = (index: number): string => `(f64.load offset=${index * 8} ${getLocal("$frame")})`;

/** The pointer is null if an optional component is missing. */
function emitLanePointer({ column, lane }: SelectedLane): string {
  const start = emitAdd(
    loadRecordWord(getColumnWordIndex(column)),
    `(i32.mul ${loadRecordWord(RECORD.capacity)} ${constI32(lane.offset)})`,
  );
  const address = emitAdd(start, `(i32.shl ${getLocal("$first")} ${constI32(SCALAR_SHIFT[lane.scalar])})`);
  return `(select ${address} ${constI32(0)} ${loadRecordWord(getColumnWordIndex(column))})`;
}

/** Advances `$row` to the first row whose mask bit equals `bit`. */
function emitSeek(bit: number): string {
  const byte = `(i32.load8_u ${emitAdd(loadRecordWord(RECORD.mask), `(i32.shr_u ${getLocal("$row")} ${constI32(3)})`)})`;
  const maskBit = `(i32.and (i32.shr_u ${byte} (i32.and ${getLocal("$row")} ${constI32(7)})) ${constI32(1)})`;
  return `(block (loop
    (br_if 1 (i32.ge_s ${getLocal("$row")} ${getLocal("$count")}))
    (br_if 1 (i32.eq ${maskBit} ${constI32(bit)}))
    ${setLocal("$row", emitAdd(getLocal("$row"), constI32(1)))}
    (br 0)))`;
}

export function generateDriverWat(
  { parameters, results }: ForeignModule,
  lanes: readonly SelectedLane[],
  columnCount: number,
  writtenColumns: readonly number[],
): string {
  const scalarArguments = parameters
    .slice(1 + lanes.length)
    .map((type, index) => FROM_DOUBLE[type](loadFrameSlot(FRAME.firstFree + index)));
  const versionStores = writtenColumns.map(
    (column) =>
      `(if ${loadRecordWord(getColumnWordIndex(column))} (then (f64.store ${loadRecordWord(getVersionWordIndex(column))} ${loadFrameSlot(FRAME.version)})))`,
  );
  const rowCount = `(i32.sub ${getLocal("$row")} ${getLocal("$first")})`;
  const call = `(call $kernel ${[rowCount, ...lanes.map(emitLanePointer), ...scalarArguments].join(" ")})${" (drop)".repeat(results.length)}`;
  return `(module
    (import "env" "memory" (memory 1 ${MAX_PAGES} shared))
    (import "env" "__stack_pointer" (global $stack (mut i32)))
    (import "env" "__memory_base" (global $base i32))
    (import "env" "kernel" (func $kernel (param ${parameters.join(" ")}) (result ${results.join(" ")})))
    (func (export "run") (param $table i32) (param $index i32) (param $to i32) (param $frame i32)
      (local $entry i32) (local $count i32) (local $first i32) (local $row i32)
      ;; A trap does not restore the stack pointer.
      (global.set $stack (global.get $base))
      (block $done (loop $chunks
        (br_if $done (i32.ge_s ${getLocal("$index")} ${getLocal("$to")}))
        ${setLocal("$entry", emitAdd(getLocal("$table"), `(i32.mul ${getLocal("$index")} ${constI32(getRecordWordCount(columnCount) * 4)})`))}
        ${setLocal("$count", `(i32.load ${loadRecordWord(RECORD.chunk)})`)}
        ${setLocal("$row", constI32(0))}
        ${versionStores.join("\n")}
        (loop $runs
          (if ${loadRecordWord(RECORD.mask)}
            (then ${emitSeek(1)} ${setLocal("$first", getLocal("$row"))} ${emitSeek(0)})
            (else ${setLocal("$first", constI32(0))} ${setLocal("$row", getLocal("$count"))}))
          (if ${rowCount} (then ${call}))
          (br_if $runs (i32.lt_s ${getLocal("$row")} ${getLocal("$count")})))
        ${setLocal("$index", emitAdd(getLocal("$index"), constI32(1)))}
        (br $chunks)))))`;
}
