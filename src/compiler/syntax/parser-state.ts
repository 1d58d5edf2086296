import type * as ES from "estree";
import type { Diagnostic } from "./hints.ts";
import { type Binding, ScopeTree } from "./scopes.ts";
import { type SourceOrigin, CompileError } from "./tree.ts";

/** How the enclosing module declares a name that the function captures. Undefined for a global. */
export type CaptureKind = "constant" | "import" | "mutable" | "function" | undefined;

export interface ParseContext {
  /** The function's source text. `offset` is its start position in the parsed text. */
  readonly origin: SourceOrigin;
  readonly offset: number;
  /** Returns "function" for a plain function that is known not to be an `inline` helper. */
  getCaptureKind(name: string): CaptureKind;
}

export interface Local {
  readonly id: number;
  readonly binding: Binding;
  assignmentCount: number;
}

const MAX_DEPTH = 200;

/** The state for parsing one function: its scopes, jump targets and captured names. */
export class ParserState {
  readonly capturedNames: string[] = [];
  /** The targets of `break` and `continue`, innermost last. */
  jumpTargets: { labels: string[]; breakLabel: number; continueLabel?: number; allowsUnlabeled: boolean }[] = [];
  readonly context: ParseContext;
  private readonly scopes: ScopeTree;
  private readonly locals = new Map<Binding, Local>();
  private idCount = 0;
  private depth = 0;

  constructor(root: ES.Node, context: ParseContext) {
    this.scopes = new ScopeTree(root);
    this.context = context;
  }

  allocateId(): number {
    return this.idCount++;
  }

  getSpan(node: ES.Node): [number, number] {
    const { start, end } = node as unknown as { start: number; end: number };
    return [start - this.context.offset, end - this.context.offset];
  }

  throwError(node: ES.Node, diagnostic: Diagnostic): never {
    throw new CompileError("E101", this.context.origin, ...this.getSpan(node), diagnostic);
  }

  withDepthLimit<T>(node: ES.Node, parse: () => T): T {
    if (++this.depth > MAX_DEPTH)
      this.throwError(node, `the code is nested more than ${MAX_DEPTH} levels deep. Split it into local variables.`);
    const result = parse();
    this.depth--;
    return result;
  }

  findLocal(node: ES.Identifier): Local | undefined {
    const { scopes, locals } = this;
    const binding = scopes.findBinding(node.name, node);
    if (!binding) return undefined;
    const owner = scopes.parents.get(binding.declaration);
    if (
      owner?.type === "SwitchCase" &&
      !scopes.findAncestor(node, (ancestor) => owner.consequent.includes(ancestor as ES.Statement))
    )
      this.throwError(node, "this variable is declared in another case. Declare it before the switch.");
    if (!locals.has(binding)) locals.set(binding, { id: this.allocateId(), binding, assignmentCount: 0 });
    return locals.get(binding);
  }
}
