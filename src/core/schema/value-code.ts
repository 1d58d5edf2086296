// Generates the code fragments that validate values and convert them to and from lanes.
import { EcsError, formatAlternatives, formatValue } from "../errors.ts";
import { LEAF_KINDS } from "./field-kinds.ts";
import { toNumberLiteral, quoteString } from "./generate.ts";
import { type Branch, type Lane, type Shape, isBranch } from "./shape.ts";
import type { StagingBuffer } from "./staging-buffer.ts";
import type { Struct } from "./struct.ts";

/**
 * Generates the code for one struct's values. `name` prefixes its constants, so one routine can handle several structs.
 */
export class ValueCode {
  private readonly struct: Struct;
  readonly name: string;
  private readonly branches: Branch[] = [];

  constructor(struct: Struct, name = "struct") {
    this.struct = struct;
    this.name = name;
  }

  /** The constants that the code refers to. */
  get scope(): Record<string, unknown> {
    const { struct, name, branches } = this;
    const lanesByKind = new Map(struct.lanes.map((lane) => [lane.leaf.kind, lane]));
    const rules = Array.from(lanesByKind.values(), (lane) => [getRulesName(lane), lane.rules]);
    return {
      ...Object.fromEntries(rules),
      [name]: struct,
      [`${name}Branches`]: branches,
      rejectValue,
      rejectBranch,
      rejectKey,
    };
  }

  /**
   * Returns code that validates the variable `values`, with the code from `generateAccept` for each lane that is set.
   * `staging` is an expression for the buffer that may own placeholders.
   */
  generateValidation(
    values: string,
    staging: string,
    generateAccept: (lane: Lane, value: string) => string,
    part: Shape = this.struct.root,
  ): string {
    const { name } = this;
    const generateLaneCheck = (lane: Lane, value: string): string => `
      if (!${getRulesName(lane)}.accepts(${value}, ${this.generateLeafAccess(lane)})) rejectValue(${name}, ${name}.lanes[${lane.index}], ${value}, ${staging});
      ${generateAccept(lane, value)}`;

    const generateBranchCheck = (branch: Branch, value: string): string => {
      const errorArguments = `${name}, ${name}Branches[${this.branches.push(branch) - 1}], ${value}`;
      const member = `member${branch.path.length}`;
      const members = [...branch.members].map(
        ([key, shape]) => `{ const ${member} = ${value}[${quoteString(key)}]; ${generateShapeCheck(shape, member)} }`,
      );
      const isUnknown = [...branch.members.keys()].map((key) => `key !== ${quoteString(key)}`).join(" && ") || "true";
      const keyCheck = branch.isArray
        ? `if (!(${value}.length <= ${branch.members.size})) rejectBranch(${errorArguments});`
        : `for (const key in ${value}) if (${isUnknown}) rejectKey(${errorArguments}, key);`;
      return `
        if (typeof ${value} !== "object" || ${value} === null) rejectBranch(${errorArguments});
        ${keyCheck}
        ${members.join("\n")}`;
    };

    const generateShapeCheck = (shape: Shape, value: string): string =>
      `if (${value} !== undefined) { ${isBranch(shape) ? generateBranchCheck(shape, value) : generateLaneCheck(shape, value)} }`;

    return generateShapeCheck(part, values);
  }

  generateEncode(lane: Lane, value: string, refs: string): string {
    return isPlainNumber(lane)
      ? value
      : `${getRulesName(lane)}.encode(${value}, ${this.generateLeafAccess(lane)}, ${refs})`;
  }

  generateDecode(lane: Lane, raw: string, refs: string): string {
    return isPlainNumber(lane)
      ? raw
      : `${getRulesName(lane)}.decode(${raw}, ${this.generateLeafAccess(lane)}, ${refs})`;
  }

  /** Returns the code for the unencoded default of `lane`. */
  generateDefault(lane: Lane): string {
    return isPlainNumber(lane)
      ? toNumberLiteral(lane.leaf.default as number)
      : `${this.generateLeafAccess(lane)}.default`;
  }

  // The rules of a plain number ignore the field, so the code omits the property loads.
  private generateLeafAccess(lane: Lane): string {
    return isPlainNumber(lane) ? "undefined" : `${this.name}.lanes[${lane.index}].leaf`;
  }
}

/** Whether `lane` stores its value unconverted, so that generated code needs no encode or decode call. */
export function isPlainNumber(lane: Lane): boolean {
  return lane.rules.decode === LEAF_KINDS.f64.decode;
}

function getRulesName(lane: Lane): string {
  return `${lane.leaf.kind}Rules`;
}

function formatShapePath(struct: Struct, shape: Shape): string {
  return [struct.name, ...shape.path].join(".");
}

export function rejectValue(struct: Struct, lane: Lane, value: unknown, staging?: StagingBuffer): void {
  if (lane.leaf.kind === "entity" && staging?.ownsPlaceholder(value)) return;
  const fieldPath = formatShapePath(struct, lane);
  throw new EcsError(
    "E007",
    `${fieldPath} must be ${lane.rules.describeExpected(lane.leaf)}, received ${formatValue(value)}.`,
  );
}

export function rejectBranch(struct: Struct, branch: Branch, value: unknown): never {
  const names = [...branch.members.keys()];
  const expected = branch.isArray
    ? `an array of at most ${names.length} elements`
    : `an object such as { ${names.join(", ")} }`;
  throw new EcsError("E007", `${formatShapePath(struct, branch)} must be ${expected}, received ${formatValue(value)}.`);
}

export function rejectKey(struct: Struct, branch: Branch, value: object, key: string): void {
  if (Array.isArray(value)) rejectBranch(struct, branch, value);
  // An engine's vector may inherit enumerable methods.
  if (Object.hasOwn(value, key)) throw createUnknownFieldError(struct, branch, key);
}

export function createUnknownFieldError(struct: Struct, branch: Branch, key: string): EcsError {
  const hint = formatAlternatives(key, branch.members.keys()) || " It has no fields; pass no values.";
  return new EcsError("E006", `${formatShapePath(struct, branch)} has no field ${formatValue(key)}.${hint}`);
}
