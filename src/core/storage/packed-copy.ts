// Copies between a component's lanes and a packed array, which interleaves them.
import type { ComponentType } from "../schema/component-type.ts";
import { compileExpression, generateLaneElement } from "../schema/generate.ts";
import type { Lane } from "../schema/shape.ts";
import { getArchetypeAt } from "./archetype.ts";
import { heap } from "./arena.ts";
import type { LaneArray } from "./chunk.ts";

/** Copies `length` rows, starting at `row`, to or from the elements of `packed`, starting at `firstElement`. */
export type PackedCopy = (chunk: number, row: number, length: number, packed: LaneArray, firstElement: number) => void;

/**
 * Generated, so that each loop is monomorphic and keeps its lanes in registers. `lanes` have one scalar type. An
 * element has `stride` numbers, and those without a lane are gathered as 0.
 */
export function generatePackedCopy(
  direction: "gather" | "scatter",
  type: ComponentType,
  lanes: readonly Lane[],
  stride: number,
): PackedCopy {
  const starts = lanes.map((lane, index) => {
    const element = generateLaneElement(lane, "heap", "column", "capacity", "row");
    return `const start${index} = ${element.slice(element.indexOf("[") + 1, -1)};`;
  });
  const moves = Array.from({ length: stride }, (_, index) => {
    const [packedValue, laneValue] = [`packed[offset + ${index}]`, `view[start${index} + i]`];
    if (direction === "gather") return `${packedValue} = ${index < lanes.length ? laneValue : 0};`;
    if (index >= lanes.length) return "";
    return `${laneValue} = ${lanes[index].leaf.kind === "bool" ? `+(${packedValue} !== 0)` : packedValue};`;
  });
  return compileExpression(
    `function ${direction}(chunk, row, length, packed, firstElement) {
      const { layout, rowsPerChunk: capacity } = getArchetypeAt(chunk);
      const column = chunk + layout.getColumn(type).offset;
      const view = heap.${lanes[0].scalar};
      ${starts.join(" ")}
      for (let i = 0, offset = firstElement * ${stride}; i < length; i++, offset += ${stride}) { ${moves.join(" ")} }
    }`,
    { getArchetypeAt, heap, type },
  );
}
