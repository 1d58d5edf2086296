import type * as ES from "estree";
import type { Diagnostic } from "./hints.ts";
import type { ParserState } from "./parser-state.ts";
import type { Expression, Pattern, StatementNode } from "./tree.ts";

interface ExpressionParser {
  parseExpression(node: ES.Node): Expression;
  parsePattern(node: ES.Node, isDeclaration: boolean): Pattern;
}

const UNSUPPORTED_SYNTAX: Record<string, Diagnostic> = {
  ThrowStatement: ["a job cannot throw.", "reportError"],
  TryStatement: "a job cannot catch errors. Remove the try statement.",
  ForInStatement: "a job cannot iterate over an object's keys. Access each field by name.",
  FunctionDeclaration: "a job cannot declare functions. Write `const name = (…) => …`.",
};
const TYPE_DECLARATIONS = /^TS(TypeAlias|Interface)Declaration$/;

/** Desugars JavaScript statements into blocks, breaks and one loop form. */
export class StatementParser {
  private readonly state: ParserState;
  private readonly expressions: ExpressionParser;

  constructor(state: ParserState, expressions: ExpressionParser) {
    this.state = state;
    this.expressions = expressions;
  }

  parseStatements(nodes: readonly ES.Node[]): StatementNode[] {
    const hoisted = nodes.find((node) => node.type === "FunctionDeclaration");
    if (hoisted) this.state.throwError(hoisted, UNSUPPORTED_SYNTAX.FunctionDeclaration);
    return nodes.flatMap((node) => this.parseStatement(node));
  }

  private parseStatement(node: ES.Node, labelNames: string[] = []): StatementNode[] {
    return this.state.withDepthLimit(node, () => this.parseNode(node, labelNames));
  }

  /** `labelNames` are the labels that precede the statement. */
  private parseNode(node: ES.Node, labelNames: string[]): StatementNode[] {
    const { state, expressions } = this;
    const span = state.getSpan(node);
    const parseOptional = (value?: ES.Node | null): Expression =>
      value ? expressions.parseExpression(value) : ["literal", ...span, null];
    switch (node.type) {
      case "EmptyStatement":
        return [];
      case "BlockStatement":
        return this.parseStatements(node.body);
      case "ExpressionStatement":
        return [["do", ...span, expressions.parseExpression(node.expression)]];
      case "VariableDeclaration":
        if (node.kind !== "let" && node.kind !== "const")
          state.throwError(node, "a job cannot use this kind of declaration. Declare variables with let or const.");
        return node.declarations.map((declarator) => [
          "declare",
          ...span,
          expressions.parsePattern(declarator.id, true),
          parseOptional(declarator.init),
        ]);
      case "ReturnStatement":
        return [["return", ...span, parseOptional(node.argument)]];
      case "IfStatement": {
        const test = expressions.parseExpression(node.test);
        return [
          [
            "if",
            ...span,
            test,
            this.parseStatement(node.consequent),
            node.alternate ? this.parseStatement(node.alternate) : [],
          ],
        ];
      }
      case "LabeledStatement": {
        const allLabels = [...labelNames, node.label.name];
        if (/^(For|While|DoWhile|Labeled)/.test(node.body.type)) return this.parseStatement(node.body, allLabels);
        return this.parseBreakable(node, { labels: allLabels, allowsUnlabeled: false }, () =>
          this.parseStatement(node.body),
        );
      }
      case "BreakStatement":
      case "ContinueStatement": {
        const isBreak = node.type === "BreakStatement";
        const jump = state.jumpTargets.findLast((target) =>
          node.label
            ? target.labels.includes(node.label.name)
            : target.allowsUnlabeled && (isBreak || target.continueLabel !== undefined),
        )!;
        return [["break", ...span, isBreak ? jump.breakLabel : jump.continueLabel!]];
      }
      case "WhileStatement":
      case "DoWhileStatement":
        return this.parseLoop(node, labelNames);
      case "ForStatement": {
        const { init } = node;
        const start: StatementNode[] =
          init?.type === "VariableDeclaration" ? this.parseStatement(init) : [["do", ...span, parseOptional(init)]];
        return [...start, ...this.parseLoop(node, labelNames)];
      }
      case "ForOfStatement":
        return this.parseForOf(node, labelNames);
      case "SwitchStatement":
        return this.parseSwitch(node);
      default:
        if (TYPE_DECLARATIONS.test(node.type)) return [];
        return state.throwError(
          node,
          UNSUPPORTED_SYNTAX[node.type] ?? "this statement is outside the job subset. Move it out of the job.",
        );
    }
  }

  private parseBreakable(
    node: ES.Node,
    jump: { labels: string[]; continueLabel?: number; allowsUnlabeled: boolean },
    parseBody: (breakLabel: number) => StatementNode[],
  ): StatementNode[] {
    const breakLabel = this.state.allocateId();
    this.state.jumpTargets.push({ ...jump, breakLabel });
    const body = parseBody(breakLabel);
    this.state.jumpTargets.pop();
    return [["block", ...this.state.getSpan(node), breakLabel, body]];
  }

  private parseLoop(
    node: ES.WhileStatement | ES.DoWhileStatement | ES.ForStatement,
    labelNames: string[],
  ): StatementNode[] {
    const { state, expressions } = this;
    const span = state.getSpan(node);
    const continueLabel = state.allocateId();
    return this.parseBreakable(node, { labels: labelNames, continueLabel, allowsUnlabeled: true }, (breakLabel) => {
      const { test } = node;
      const compared = test?.type === "BinaryExpression" && /^[<>]=?$/.test(test.operator) ? test.left : undefined;
      const counter =
        node.type === "ForStatement" && compared?.type === "Identifier" ? state.findLocal(compared) : undefined;
      const condition = test && expressions.parseExpression(test);
      const body: StatementNode = ["block", ...span, continueLabel, this.parseStatement(node.body)];
      const declaresCounter = counter?.binding.scope === node;
      const check: StatementNode[] = condition
        ? [["while", ...span, condition, breakLabel, declaresCounter && !counter!.assignmentCount]]
        : [];
      if (node.type === "DoWhileStatement") return [["loop", ...span, [body, ...check]]];
      const update: StatementNode[] =
        "update" in node && node.update ? [["do", ...span, expressions.parseExpression(node.update)]] : [];
      return [["loop", ...span, [...check, body, ...update]]];
    });
  }

  private parseForOf(node: ES.ForOfStatement, labelNames: string[]): StatementNode[] {
    const { state, expressions } = this;
    const { left } = node;
    if (left.type !== "VariableDeclaration" || left.kind === "var")
      state.throwError(left, "for…of in a job must declare its variable. Write `for (const item of list)`.");
    const span = state.getSpan(node);
    const list = expressions.parseExpression(node.right);
    const continueLabel = state.allocateId();
    return this.parseBreakable(node, { labels: labelNames, continueLabel, allowsUnlabeled: true }, () => {
      const pattern = expressions.parsePattern((left as ES.VariableDeclaration).declarations[0].id, true);
      return [["each", ...span, pattern, list, [["block", ...span, continueLabel, this.parseStatement(node.body)]]]];
    });
  }

  /**
   * Emits one nested block per case. Breaking out of a case's block enters its body, which falls through to the next
   * case.
   */
  private parseSwitch(node: ES.SwitchStatement): StatementNode[] {
    const { state, expressions } = this;
    const span = state.getSpan(node);
    const discriminantId = state.allocateId();
    const start: StatementNode = [
      "declare",
      ...span,
      ["bind", ...span, discriminantId],
      expressions.parseExpression(node.discriminant),
    ];
    const statements = this.parseBreakable(node, { labels: [], allowsUnlabeled: true }, (breakLabel) => {
      const labels = node.cases.map(() => state.allocateId());
      const tests = node.cases.flatMap(({ test }, index): StatementNode[] => {
        if (!test) return [];
        const testSpan = state.getSpan(test);
        const matches: Expression = [
          "binary",
          ...testSpan,
          "===",
          ["local", ...span, discriminantId],
          expressions.parseExpression(test),
        ];
        return [["if", ...testSpan, matches, [["break", ...testSpan, labels[index]]], []]];
      });
      const defaultJump: StatementNode = [
        "break",
        ...span,
        labels[node.cases.findIndex((switchCase) => !switchCase.test)] ?? breakLabel,
      ];
      return node.cases.reduce<StatementNode[]>(
        (inner, it, index) => [["block", ...span, labels[index], inner], ...this.parseStatements(it.consequent)],
        [...tests, defaultJump],
      );
    });
    return [start, ...statements];
  }
}
