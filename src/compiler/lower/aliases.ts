import type { LoweringContext } from "./context.ts";

/**
 * "stored": a component or an external object, which outlives the row. "literal": an object literal. "copy": a copy of
 * any object.
 */
type AliasRole = "stored" | "literal" | "copy";

/**
 * Alias analysis. For an object that is selected at run time or held in a reassigned variable, the kernel holds a copy
 * where JavaScript holds a reference. The results differ only if one is written and the other is then read, which is a
 * compile error.
 */
export class Alias {
  readonly role: AliasRole;
  readonly createdAt: number;
  lastRead = 0;
  lastWrite = 0;
  /** For a copy of a flat object: the copies that must alias it. */
  getMustAliases: () => readonly Alias[] = () => [];
  private readonly cx: LoweringContext;
  private group: Alias[] = [this];
  private isStale = false;

  constructor(cx: LoweringContext, role: AliasRole) {
    this.cx = cx;
    this.role = role;
    this.createdAt = role === "stored" ? 0 : ++cx.clock;
  }

  recordRead(): void {
    if (this.isStale) this.throwAliasError();
    this.lastRead = ++this.cx.clock;
  }

  /** Records a write to one member, or to all members from `source`, whose must-aliases then stay valid. */
  recordWrite(source?: Alias): void {
    const mustAliases = source?.getMustAliases() ?? [];
    for (const other of this.group) {
      if (!this.mayAlias(other) || mustAliases.includes(other)) continue;
      const isReadInLoop = this.cx.loopStartTimes.some((start) => other.createdAt < start && other.lastRead > start);
      if (other.role === "stored" || isReadInLoop) this.throwAliasError();
      other.isStale = true;
    }
    this.lastWrite = ++this.cx.clock;
  }

  /** Records that this now holds a copy of `source`. */
  recordCopy(source: Alias): void {
    source.recordRead();
    if (source.group === this.group) return;
    // In a loop, a write earlier in the body follows this copy in the next iteration.
    for (const start of this.cx.loopStartTimes) {
      const [targetAliases, sourceAliases] = [this.group, source.group].map((aliases) =>
        aliases.filter((alias) => alias.createdAt < start),
      );
      const isConflicting = (a: Alias, b: Alias) => a.mayAlias(b) && Math.max(a.lastWrite, b.lastWrite) > start;
      if (targetAliases.some((a) => sourceAliases.some((b) => isConflicting(a, b)))) this.throwAliasError();
    }
    const group = [...this.group, ...source.group];
    for (const member of group) member.group = group;
  }

  private mayAlias(other: Alias): boolean {
    return other !== this && (this.role === "copy" || other.role === "copy");
  }

  private throwAliasError(): never {
    return this.cx.throwError(
      "this object may be aliased, and is modified through one of its aliases. " +
        "Copy it where the second alias is assigned, as in { ...v }.",
    );
  }
}
