import { RECORD_ARGUMENTS, RECORD_CAPACITY, RECORD_CHUNK, RECORD_MASK } from "../../core/query/selection.ts";

export const RECORD = { chunk: RECORD_CHUNK, capacity: RECORD_CAPACITY, mask: RECORD_MASK } as const;

export const getColumnWordIndex = (column: number): number => RECORD_ARGUMENTS + column * 2;
export const getVersionWordIndex = (column: number): number => getColumnWordIndex(column) + 1;
export const getRecordWordCount = (columnCount: number): number => getColumnWordIndex(columnCount);
