import { type Region, createRegion } from "../ir/builder.ts";
import type { Value } from "../ir/ir.ts";
import { Alias } from "./aliases.ts";
import type { LoweringContext } from "./context.ts";
import { I32, isWithinRange } from "./numbers.ts";
import { type Shape, joinShapes, packValue, isSameShape, inferShape, getIrTypes, unpackValue } from "./shapes.ts";
import type { Cell, LoweredObject, LoweredValue } from "./values.ts";

/**
 * A local variable or an object member. It is bound directly to `initialValue` until a pass finds an assignment to it.
 */
export class Local implements Cell {
  /** An upper bound on the value, established by the test of a counting loop. */
  upperBound: number | undefined;
  private readonly cx: LoweringContext;
  private readonly site: string;
  readonly initialValue: LoweredValue;
  private readonly region: Region;
  private alias: Alias;
  private assignmentCount = 0;
  private shape: Shape | undefined;
  private variables: Value[] = [];

  constructor(cx: LoweringContext, site: string, initialValue: LoweredValue) {
    this.cx = cx;
    this.site = site;
    this.initialValue = initialValue;
    this.region = cx.b.region;
    this.alias = new Alias(cx, "copy");
    this.shape = cx.analysis.shapes.get(site);
    if (this.shape) this.declareVariables(this.widenShape(initialValue), initialValue);
  }

  get holdsCopy(): boolean {
    return this.shape?.kind === "object";
  }

  read(): LoweredValue {
    const { cx, upperBound } = this;
    let { shape } = this;
    if (!shape) return this.initialValue;
    if (upperBound !== undefined && shape.kind === "number" && shape.range && upperBound >= shape.range[0]) {
      const range = [shape.range[0], Math.min(upperBound, shape.range[1])] as const;
      if (isWithinRange(range, I32)) shape = { ...shape, range };
    }
    const values = this.variables.map((variable) => cx.b.readVariable(variable));
    const alias = new Alias(cx, "copy");
    if (shape.kind === "object" || shape.kind === "optional") alias.recordCopy(this.alias);
    const { assignmentCount } = this;
    return unpackToLocals(cx, shape, values, alias, this.site, () =>
      this.assignmentCount === assignmentCount ? [this.alias] : [],
    );
  }

  write(lowered: LoweredValue): void {
    // This write is unconditional for all rows that can still read the local, so its previous aliases are discarded.
    if (this.cx.b.region === this.region) this.alias = new Alias(this.cx, "copy");
    this.assignValue(lowered, this.alias);
  }

  /** Modifies the held copy. `changed` is the result of `read` with a member replaced. */
  modifyCopy(changed: LoweredValue): void {
    this.assignValue(changed, undefined);
    this.alias.recordWrite();
  }

  private assignValue(lowered: LoweredValue, holder: Alias | undefined): void {
    const previousShape = this.shape;
    const shape = this.widenShape(lowered);
    this.upperBound = undefined;
    this.assignmentCount++;
    // A pass that changes the analysis is discarded, so its code need not be correct.
    if (shape !== previousShape) return this.declareVariables(shape, lowered);
    packValue(this.cx, lowered, shape, holder).forEach((value, index) => {
      this.cx.b.emit({ kind: "set", variable: this.variables[index], value });
    });
  }

  private declareVariables(shape: Shape, lowered: LoweredValue): void {
    this.variables = packValue(this.cx, lowered, shape, this.alias).map((value) =>
      this.cx.b.declareVariable(value.type, value),
    );
  }

  private widenShape(lowered: LoweredValue): Shape {
    const { cx } = this;
    const shape = joinShapes(cx, this.shape ?? inferShape(cx, this.initialValue), inferShape(cx, lowered), true);
    if (this.shape && isSameShape(shape, this.shape)) return this.shape;
    cx.analysis.shapes.set(this.site, joinShapes(cx, cx.analysis.shapes.get(this.site) ?? shape, shape, true));
    cx.hasAnalysisChanged = true;
    return (this.shape = shape);
  }
}

function unpackToLocals(
  cx: LoweringContext,
  shape: Shape,
  values: Value[],
  alias: Alias,
  tag: string,
  getOtherAliases = (): Alias[] => [],
): LoweredValue {
  const isFlat =
    shape.kind === "object" && shape.members.every(([, it]) => it.kind !== "object" && it.kind !== "optional");
  if (isFlat) alias.getMustAliases = () => [alias, ...getOtherAliases()];
  return unpackValue(cx, shape, values, alias, (path, lowered) => new Local(cx, `${cx.site}/${tag}${path}`, lowered));
}

export function createObjectLiteral(
  cx: LoweringContext,
  members: Iterable<readonly [string, LoweredValue]>,
  isList = false,
): LoweredObject {
  const cells = [...members].map(([name, lowered]) => [name, new Local(cx, `${cx.site}.${name}`, lowered)] as const);
  return { kind: "object", members: new Map(cells), isList, alias: new Alias(cx, "literal") };
}

/** Selects between two values that are both already computed. */
export function selectValue(cx: LoweringContext, condition: Value, x: LoweredValue, y: LoweredValue): LoweredValue {
  if (condition.constant !== undefined) return condition.constant ? x : y;
  const shape = joinShapes(cx, inferShape(cx, x), inferShape(cx, y));
  const alias = new Alias(cx, "copy");
  const falseValues = packValue(cx, y, shape, alias);
  const values = packValue(cx, x, shape, alias).map((value, index) =>
    cx.b.emitSelect(condition, value, falseValues[index]),
  );
  return unpackToLocals(cx, shape, values, alias, `select${cx.callDepth}`);
}

export interface Arm {
  readonly region: Region;
  readonly result: LoweredValue;
}

/** Returns the value of whichever arm a row executes. `emit` emits the control flow that contains the arms' regions. */
export function mergeArms(cx: LoweringContext, arms: readonly Arm[], emit: () => void): LoweredValue {
  const { b } = cx;
  const shapes = arms.map(({ region, result }) => b.withRegion(region, () => inferShape(cx, result)));
  const shape = shapes.reduce((x, y) => joinShapes(cx, x, y));
  const variables = getIrTypes(shape).map((type) => b.declareVariable(type));
  const alias = new Alias(cx, "copy");
  for (const [armIndex, { region, result }] of arms.entries()) {
    b.withRegion(region, () => {
      for (const [index, value] of packValue(cx, result, shape, alias).entries()) {
        b.emit({
          kind: "set",
          variable: variables[index],
          value,
          isInitialization: armIndex === 0 && arms.length === 2 && !region.isSealed,
        });
      }
    });
  }
  emit();
  return unpackToLocals(
    cx,
    shape,
    variables.map((variable) => b.readVariable(variable)),
    alias,
    "merge",
  );
}

/** Up to this many statements, executing both arms for all rows is cheaper than a branch. */
const MAX_SPECULATED_STATEMENTS = 8;

/** Lowers `condition ? whenTrue() : whenFalse()`. */
export function lowerConditional(
  cx: LoweringContext,
  condition: Value,
  whenTrue: () => LoweredValue,
  whenFalse: () => LoweredValue,
): LoweredValue {
  const { b } = cx;
  if (condition.constant !== undefined) return condition.constant ? whenTrue() : whenFalse();
  const arms = [whenTrue, whenFalse].map((lower): Arm => {
    const region = createRegion();
    return { region, result: b.withRegion(region, lower) };
  });
  const statements = arms.flatMap((arm) => arm.region.statements);
  if (statements.length <= MAX_SPECULATED_STATEMENTS && statements.every((statement) => "out" in statement)) {
    for (const arm of arms) b.appendRegion(arm.region);
    const [x, y] = arms.map((arm) => arm.result);
    if (x.kind === "bool" && y.kind === "bool") {
      if (x.value === condition) return { kind: "bool", value: b.emitOp("bool.or", condition, y.value) };
      if (y.value === condition) return { kind: "bool", value: b.emitOp("bool.and", condition, x.value) };
    }
    return selectValue(cx, condition, x, y);
  }
  const [trueStatements, falseStatements] = arms.map((arm) => arm.region.statements);
  return mergeArms(cx, arms, () =>
    b.emit({
      kind: "if",
      isUnlikely: cx.unlikelyConditions.has(condition),
      condition,
      whenTrue: trueStatements,
      whenFalse: falseStatements,
    }),
  );
}
