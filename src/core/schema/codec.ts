// The routines that copy a component's values between objects, staged records and rows. They are generated per
// component because a shared routine would be megamorphic, and several times slower.
import type { Refs } from "./field-kinds.ts";
import { compileExpression, generateLaneElement, quoteString } from "./generate.ts";
import { collectLaneValues, decodeRecord, encodeRecord, isUnrolled, storeLaneValues } from "./lane-loops.ts";
import { type Views, SCALAR_SHIFT } from "./scalars.ts";
import { type Branch, type Lane, type Shape, getShapeBytes, isBranch } from "./shape.ts";
import type { StagingBuffer } from "./staging-buffer.ts";
import type { Struct } from "./struct.ts";
import { ValueCode, isPlainNumber } from "./value-code.ts";

/** Validates `values` and writes them as the record at byte `offset` of `staging`. */
export type Encode = (staging: StagingBuffer, offset: number, values: unknown) => void;
/**
 * Returns a validated copy of `values`, with defaults for the omitted fields and each number rounded to its scalar
 * type.
 */
export type Normalize = (values: unknown) => unknown;
/** Copies a staged record into a row. A packed struct is row 0 of a column whose capacity is 1. */
export type Commit = (
  staging: StagingBuffer,
  offset: number,
  to: Views,
  column: number,
  capacity: number,
  row: number,
  refs: Refs,
) => void;
/**
 * Validates `values`, then writes the lanes that they set. Returns false and writes nothing if a getter changed the
 * world.
 */
export type Assign = (
  values: unknown,
  to: Views,
  column: number,
  capacity: number,
  row: number,
  world: { readonly version: number; readonly refs: Refs },
) => boolean;
export type Read = (from: Views, column: number, capacity: number, row: number, refs: Refs) => unknown;

export function generateEncode(struct: Struct): Encode {
  if (!isUnrolled(struct)) return (...args) => encodeRecord(struct, ...args);
  const code = new ValueCode(struct);
  const words = Array.from({ length: struct.maskWords }, (_, word) => `laneMask${word}`);
  const generateLaneStore = (lane: Lane, value: string): string => `
    ${generateStagedElement(struct, lane)} = ${code.generateEncode(lane, value, "staging")};
    laneMask${lane.index >> 5} |= ${1 << (lane.index & 31)};`;
  return compileExpression(
    `function encode(staging, offset, values) {
      ${words.map((word) => `let ${word} = 0;`).join(" ")}
      ${code.generateValidation("values", "staging", generateLaneStore)}
      ${words.map((word, index) => `staging.views.i32[(offset >> 2) + ${index}] = ${word};`).join(" ")}
    }`,
    code.scope,
  );
}

/** With `usesDefaults`, lanes that are not set take their defaults; without, they are unchanged. */
export function generateCommit(struct: Struct, usesDefaults: boolean): Commit {
  if (!isUnrolled(struct))
    return (staging, offset, ...target) =>
      storeLaneValues(struct, decodeRecord(struct, staging, offset), usesDefaults, ...target);
  const code = new ValueCode(struct);
  const generateLaneCommit = (lane: Lane): string => {
    const target = generateLaneElement(lane, "to", "column", "capacity", "row");
    const isLaneSet = `(laneMask${lane.index >> 5} & ${1 << (lane.index & 31)}) !== 0`;
    const staged = generateStagedElement(struct, lane);
    const value = lane.rules.isRef
      ? code.generateEncode(lane, code.generateDecode(lane, staged, "staging"), "refs")
      : staged;
    if (!usesDefaults) return `if (${isLaneSet}) ${target} = ${value};`;
    return `${target} = ${isLaneSet} ? ${value} : ${code.generateEncode(lane, code.generateDefault(lane), "refs")};`;
  };
  const words = Array.from({ length: struct.maskWords }, (_, word) => word);
  return compileExpression(
    `function commit(staging, offset, to, column, capacity, row, refs) {
      ${words.map((word) => `const laneMask${word} = staging.views.i32[(offset >> 2) + ${word}];`).join(" ")}
      ${struct.lanes.map(generateLaneCommit).join("\n")}
    }`,
    code.scope,
  );
}

export function generateAssign(struct: Struct): Assign {
  if (!isUnrolled(struct)) {
    return (values, views, column, capacity, row, world) => {
      const { version } = world;
      const laneValues = collectLaneValues(struct, values);
      if (world.version !== version) return false;
      storeLaneValues(struct, laneValues, false, views, column, capacity, row, world.refs);
      return true;
    };
  }
  const code = new ValueCode(struct);
  const getLocalName = (lane: Lane): string => `lane${lane.index}`;
  const generateLaneWrite = (lane: Lane): string =>
    `if (${getLocalName(lane)} !== undefined) ${generateLaneElement(lane, "to", "column", "capacity", "row")} = ${code.generateEncode(lane, getLocalName(lane), "world.refs")};`;
  return compileExpression(
    `function assign(values, to, column, capacity, row, world) {
      const { version } = world;
      ${struct.lanes.map((lane) => `let ${getLocalName(lane)};`).join(" ")}
      ${code.generateValidation("values", "undefined", (lane, value) => `${getLocalName(lane)} = ${value};`)}
      if (world.version !== version) return false;
      ${struct.lanes.map(generateLaneWrite).join("\n")}
      return true;
    }`,
    code.scope,
  );
}

/** Code that converts a valid value to the one that reading its lane would return. */
function generateRounding(lane: Lane, value: string): string {
  if (!isPlainNumber(lane) || lane.scalar === "f64") return value;
  // Adding 0 converts -0 to 0, as an integer lane does.
  return lane.scalar === "f32" ? `Math.fround(${value})` : `${value} + 0`;
}

/** For an unrolled struct. It returns the same as `encode`, `init` and `read` in sequence, without a staged record. */
export function generateNormalize(struct: Struct): Normalize {
  const code = new ValueCode(struct);
  const generateLiteral = (shape: Shape): string =>
    isBranch(shape) ? generateBranchLiteral(shape, generateLiteral) : generateRounding(shape, `lane${shape.index}`);
  return compileExpression(
    `function normalize(values) {
      ${struct.lanes.map((lane) => `let lane${lane.index} = ${code.generateDefault(lane)};`).join(" ")}
      ${code.generateValidation("values", "undefined", (lane, value) => `lane${lane.index} = ${value};`)}
      return ${generateLiteral(struct.root)};
    }`,
    code.scope,
  );
}

function generateBranchLiteral({ isArray, members }: Branch, generateMember: (member: Shape) => string): string {
  const entries = [...members].map(
    ([name, member]) => (isArray ? "" : `${quoteString(name)}: `) + generateMember(member),
  );
  return isArray ? `[${entries.join(", ")}]` : `{ ${entries.join(", ")} }`;
}

export function generateRead(struct: Struct): Read {
  const code = new ValueCode(struct);
  const generateLiteral = (shape: Shape): string => {
    if (!isBranch(shape))
      return code.generateDecode(shape, generateLaneElement(shape, "from", "column", "capacity", "row"), "refs");
    if (shape.isArray && shape.members.size > 0 && !isUnrolled(struct)) {
      // Each element is read as the first one, from a column that is displaced by the elements before it.
      const first = shape.members.get("0")!;
      return `((start) => {
        const list = new Array(${shape.members.size});
        for (let index = 0; index < ${shape.members.size}; index++) {
          const column = start + index * ${getShapeBytes(first)} * capacity;
          list[index] = ${generateLiteral(first)};
        }
        return list;
      })(column)`;
    }
    return generateBranchLiteral(shape, generateLiteral);
  };
  return compileExpression(
    `function read(from, column, capacity, row, refs) { return ${generateLiteral(struct.root)}; }`,
    code.scope,
  );
}

function generateStagedElement(struct: Struct, lane: Lane): string {
  const shift = SCALAR_SHIFT[lane.scalar];
  return `staging.views.${lane.scalar}[(offset >> ${shift}) + ${(struct.maskBytes + lane.offset) >> shift}]`;
}
