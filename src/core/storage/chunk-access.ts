// Chunk contents for code outside core, which does not import `heap`.
import type { ComponentType } from "../schema/component-type.ts";
import type { Entity } from "../schema/entity.ts";
import { SCALAR_SHIFT } from "../schema/scalars.ts";
import type { Lane } from "../schema/shape.ts";
import { getArchetypeAt } from "./archetype.ts";
import { heap } from "./arena.ts";
import { ENTITY_LANE_OFFSET, STRUCTURAL_VERSION_OFFSET } from "./chunk-header.ts";
import type { LaneArray } from "./chunk.ts";

export function getRowCount(chunk: number): number {
  return heap.i32[chunk >> 2];
}

export function getEntityAt(chunk: number, row: number): Entity {
  return heap.f64[((chunk + ENTITY_LANE_OFFSET) >> 3) + row];
}

export function getStructuralVersion(chunk: number): number {
  return heap.f64[(chunk + STRUCTURAL_VERSION_OFFSET) >> 3];
}

/** A view of one lane's rows. It is valid until the next structural change, and a write marks nothing as changed. */
export function getLaneView(chunk: number, type: ComponentType, lane: Lane): LaneArray {
  const { layout } = getArchetypeAt(chunk);
  const start = (chunk + layout.getLaneOffset(layout.getColumn(type), lane)) >> SCALAR_SHIFT[lane.scalar];
  return heap[lane.scalar].subarray(start, start + getRowCount(chunk));
}

/** The values of a data component in one row. */
export function readRow(chunk: number, type: ComponentType, row: number): unknown {
  const { layout, rowsPerChunk, store } = getArchetypeAt(chunk);
  return type.read(heap, chunk + layout.getColumn(type).offset, rowsPerChunk, row, store.refs);
}
