// Wraps a loop's body in a loop over the rows of one span. If the receiver is not a query at run time, the span has one
// row and no lanes, so the code behaves as written. src/core/query/inlined/site.ts defines the run-time side.
import type * as ES from "estree";
import { type Site, SPAN_KEY } from "../../core/query/inlined/site.ts";
import { type Node, splitMemberChain, isLoop, getSpan } from "../syntax.ts";
import type { Edits } from "./edits.ts";
import type { LoopAnalysis } from "./pure-body.ts";

const quote = JSON.stringify;
const BEFORE_DOT = /^(?:[\s)]|\/\/.*|\/\*[^]*?\*\/)*/;

export class LoopRewriter {
  private readonly analysis: LoopAnalysis;
  private readonly edits: Edits;
  /** The prefix of this loop's generated names. */
  private readonly $: string;

  constructor(analysis: LoopAnalysis, edits: Edits) {
    this.analysis = analysis;
    this.edits = edits;
    this.$ = analysis.prefix;
  }

  /**
   * Rewrites the loop, and returns the declarations to append to the module. They are hoisted, so the loop may run
   * before them.
   */
  rewrite(site: Site, inputs: readonly string[] | undefined): string {
    const { $ } = this;
    const { loop, paths, scopes, module, code } = this.analysis;
    for (const [node, path] of paths.uses) if (node.type !== "Identifier") this.rewriteMemberChain(node, path);
    for (const pattern of paths.groups.keys()) {
      const parent = module.parents.get(pattern)!;
      if (parent.type === "VariableDeclarator")
        this.edits.wrapRange(getSpan(parent.init!), `${this.generateDestructuring(pattern)}${$}identity(`, ")");
    }
    for (const node of scopes.directNodes) this.rewriteJump(node);
    if (loop.node.type === "ForOfStatement") this.rewriteRowsLoop(loop.node, inputs);
    else this.rewriteForEach(loop.node, inputs);

    const { start } = getSpan(loop.callee);
    const receiverEnd = getSpan(loop.callee.object).end;
    const dot = receiverEnd + BEFORE_DOT.exec(code.slice(receiverEnd, getSpan(loop.callee).end))![0].length;
    this.edits.wrapRange({ start, end: dot }, ` ${$}loop(`, ")");

    return `var ${$}site;
function ${$}identity(it) { return it; }
function ${$}loop(it) {
  ${$}site ??= ${quote({ ...site, other: { end: 1 } })};
  return typeof it === "object" && it !== null && "${SPAN_KEY}" in it ? it.${SPAN_KEY}(${$}site) : it;
}`;
  }

  private generateIndex(path: number): string {
    return `${this.$}i${path} + ${this.$}row | 0`;
  }

  private generateHasLane(path: number): string {
    return `${this.$}a${path} !== void 0`;
  }

  private generateElement(path: number): string {
    return `${this.$}a${path}[${this.generateIndex(path)}]`;
  }

  /**
   * V8 prunes a never-executed branch only if it contains a call or a load. An unpruned branch triples the loop's time.
   */
  private markUnlikely(name: string): string {
    return `${this.$}identity(${name})`;
  }

  private rewriteMemberChain(node: Node, path: number): void {
    const { $ } = this;
    const { root, keys } = splitMemberChain(node);
    const members = keys.slice(0, -1).map((key) => (/^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${quote(key)}]`));
    const { name } = root as ES.Identifier;
    const object = members.length > 0 ? name + members.join("") : this.markUnlikely(name);
    const hasLane = this.generateHasLane(path);
    const code = `(${hasLane} ? ${$}a${path} : ${object})[${hasLane} ? ${this.generateIndex(path)} : ${quote(keys.at(-1))}]`;
    this.edits.replaceRange(getSpan(node).start, getSpan(node).end, code);
    this.insertSemicolon(node);
  }

  /** Inserts a semicolon: a statement that starts with a parenthesis would continue a preceding line that has none. */
  private insertSemicolon(node: Node): void {
    const parent = this.analysis.module.parents.get(node)!;
    if (node.type === "ExpressionStatement") {
      if (parent.type === "BlockStatement" || parent.type === "SwitchCase")
        this.edits.wrapRange(getSpan(node), ";", "");
    } else if (getSpan(parent).start === getSpan(node).start) {
      this.insertSemicolon(parent);
    }
  }

  /** Returns the code to insert before the initializer of a destructuring. */
  private generateDestructuring(pattern: Node): string {
    const group = this.analysis.paths.groups.get(pattern)!;
    const members = group.map(([key, path]) => `${quote(key)}: ${this.generateElement(path)}`);
    return `${group.map(([, path]) => this.generateHasLane(path)).join(" && ")} ? { ${members.join(", ")} } : `;
  }

  private rewriteJump(node: Node): void {
    const { $, edits } = this;
    const { loop, code, module } = this.analysis;
    const { start, end } = getSpan(node);
    if (node.type === "ReturnStatement" && loop.kind === "forEach") {
      edits.replaceRange(start, start + "return".length, `{ const ${$}result = (0, ${node.argument ? "" : "void 0"}`);
      if (code[end - 1] === ";") edits.replaceRange(end - 1, end, "");
      edits.wrapRange({ start, end }, "", `); if (${$}once) return ${$}result; continue ${$}rows; }`);
    } else if (
      loop.kind === "rows" &&
      node.type === "BreakStatement" &&
      getJumpTarget(node, module.parents) === loop.node
    ) {
      edits.replaceRange(start, end, `break ${$}spans;`);
    } else if (
      loop.kind === "rows" &&
      node.type === "ContinueStatement" &&
      getJumpTarget(node, module.parents) === loop.node
    ) {
      edits.replaceRange(start, end, `continue ${$}rows;`);
    }
  }

  private getParameterNames(): string[] {
    return this.analysis.loop.parameters.map((_, parameter) => `${this.$}p${parameter}`);
  }

  /** Returns the code from the span selection to the start of the body. */
  private generatePrologue(item: string, kind: string, inputs: readonly string[] | undefined, unpack = ""): string {
    const { $ } = this;
    const { loop, paths, code } = this.analysis;
    const lanes = paths.list.map((_, path) => `${$}i${path} = ${$}span.i${path}, ${$}a${path} = ${$}span.a${path}`);
    const parameterLoads = this.getParameterNames().map((name, parameter) => `${name} = ${$}span.p${parameter};`);
    const bindings = loop.parameters.flatMap((pattern, parameter) => {
      if (!pattern) return [];
      const root = paths.roots[parameter];
      const isName = pattern.type === "Identifier";
      const target = isName ? pattern.name : code.slice(getSpan(pattern).start, getSpan(pattern).end);
      const entity =
        root >= 0 && paths.list[root].read ? `${this.generateHasLane(root)} ? ${this.generateElement(root)} : ` : "";
      const direct = paths.groups.has(pattern) ? this.generateDestructuring(pattern) : entity;
      return `${target} = ${direct ? direct + this.markUnlikely(`${$}p${parameter}`) : `${$}p${parameter}`}`;
    });
    return [
      `const ${$}once = ${item} !== ${$}site, ${$}span = ${$}once ? ${$}site.other : ${$}site.span;`,
      inputs
        ? `if (${$}span.needsInputs) { let ${$}in; try { ${$}in = [${inputs}]; } catch {} ${$}span.tryVectorize(${$}in); }`
        : "",
      `for (let ${$}first = true; ${$}once ? ${$}first : ${$}span.step(); ${$}first = false) {`,
      `if (${$}once) { ${unpack} } else { ${parameterLoads.join(" ")} }`,
      `const ${[`${$}end = ${$}span.end | 0`, `${$}mask = ${$}span.mask | 0`, ...lanes].join(", ")};`,
      `const ${$}cursors = ${$}span.usesCursors === true, ${$}refills = ${$}span.reloadsParameters === true;`,
      `${$}rows: for (let ${$}row = 0; ${$}row < ${$}end; ${$}row++) {`,
      `if (${$}mask !== 0 && (${$}span.bits[${$}mask + (${$}row >> 5)] & (1 << ${$}row)) === 0) continue;`,
      `if (${$}cursors) ${$}span.load(${$}row); if (${$}refills) { ${parameterLoads.join(" ")} }`,
      bindings.length > 0 ? `${kind} ${bindings.join(", ")}; ` : "",
    ].join(" ");
  }

  private rewriteForEach(node: ES.ArrowFunctionExpression | ES.FunctionExpression, inputs?: readonly string[]): void {
    const { $, edits } = this;
    const [loopSpan, body] = [getSpan(node), getSpan(node.body)];
    const list = `(${this.getParameterNames().join(", ")})`;
    const head = node.type === "FunctionExpression" ? `function ${node.id?.name ?? ""}${list}` : `${list} =>`;
    const isBlock = node.body.type === "BlockStatement";
    const prologue = this.generatePrologue(`${$}p0`, "let", inputs);
    edits.replaceRange(loopSpan.start, body.start, `${head} { ${prologue}${isBlock ? "" : `const ${$}result = (0, `}`);
    edits.replaceRange(body.end, loopSpan.end, "");
    edits.wrapRange(loopSpan, "", `${isBlock ? "" : `); if (${$}once) return ${$}result;`} } } }`);
  }

  private rewriteRowsLoop(node: ES.ForOfStatement, inputs?: readonly string[]): void {
    const { $, edits } = this;
    const [loopSpan, call, body] = [node, node.right, node.body].map(getSpan);
    const names = this.getParameterNames().map((name, parameter) =>
      this.analysis.loop.parameters[parameter] ? name : "",
    );
    const { kind } = node.left as ES.VariableDeclaration;
    const prologue = this.generatePrologue(`${$}item`, kind, inputs, `[${names.join(", ")},] = ${$}item;`);
    edits.replaceRange(loopSpan.start, call.start, `${$}spans: for (const ${$}item of `);
    edits.replaceRange(call.end, body.start, `) { let ${this.getParameterNames().join(", ")}; ${prologue}`);
    edits.wrapRange(loopSpan, "", " } } }");
  }
}

/** Returns the target statement of a break or a continue. */
function getJumpTarget(jump: ES.BreakStatement | ES.ContinueStatement, parents: Map<Node, Node | undefined>): Node {
  const acceptsUnlabeledJump = (node: Node): boolean =>
    isLoop(node) || (jump.type === "BreakStatement" && node.type === "SwitchStatement");
  const hasJumpLabel = (node: Node): boolean =>
    node.type === "LabeledStatement" && node.label.name === jump.label!.name;
  let node: Node = jump;
  while (!(jump.label ? hasJumpLabel : acceptsUnlabeledJump)(node)) node = parents.get(node)!;
  while (node.type === "LabeledStatement") node = node.body;
  return node;
}
