// A min or max reduction over f32 values is exact in f32, and takes a tenth of the instructions of the f64 form.
import { type Program, type Value, flattenStatements } from "../ir/ir.ts";
import { type Vector, getLocal, extractHalf, setLocal } from "./simd.ts";

/** A min or max reduction accumulated in one f32 vector. A maximum is stored as the minimum of the negated values. */
export class MinMaxAccumulator {
  private readonly local: string;
  private readonly isNegated: boolean;
  /** Maps each promoted f64 to its f32 operand. */
  readonly sources: ReadonlyMap<Value, Value>;

  constructor(local: string, isNegated: boolean, sources: ReadonlyMap<Value, Value>) {
    this.local = local;
    this.isNegated = isNegated;
    this.sources = sources;
  }

  generateInit(): string {
    return setLocal(this.local, "(f32x4.splat (f32.const inf))");
  }

  generateAdd(value: string, mask: string): string {
    const [total, added] = [getLocal(this.local), this.applySign(value)];
    // pmin returns its first operand on a tie or a NaN, so the OR of both orders handles -0 and NaN like Math.min.
    const minimum = `(v128.or (f32x4.pmin ${total} ${added}) (f32x4.pmin ${added} ${total}))`;
    return setLocal(this.local, `(v128.bitselect ${minimum} ${total} ${mask})`);
  }

  /** The four partial results, in f64. */
  generatePartials(): Vector {
    return [0, 1].map(
      (half) => `(f64x2.promote_low_f32x4 ${extractHalf("f32", [this.applySign(getLocal(this.local))], half)})`,
    );
  }

  private applySign(value: string): string {
    return this.isNegated ? `(f32x4.neg ${value})` : value;
  }
}

/** Returns an accumulator for each reduction of `program`, or undefined for one that requires f64. */
export function createMinMaxAccumulators(
  program: Program,
  createLocal: () => string,
): (MinMaxAccumulator | undefined)[] {
  const statements = flattenStatements([...program.setup, ...program.body]);
  const sources = new Map<Value, Value>();
  for (const statement of statements)
    if (statement.kind === "op" && statement.operator === "f32.toF64") sources.set(statement.out, statement.args[0]);
  return program.reductions.map((kind, index) => {
    const needsDouble = statements.some(
      (statement) => statement.kind === "reduce" && statement.index === index && !sources.has(statement.value),
    );
    return kind === "sum" || needsDouble ? undefined : new MinMaxAccumulator(createLocal(), kind === "max", sources);
  });
}
