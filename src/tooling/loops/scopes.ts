// Resolves each name in a loop's body to its binding.
import type * as ES from "estree";
import type { Binding as Declaration, ScopeTree } from "../../compiler/syntax/scopes.ts";
import type { Node } from "../syntax.ts";
import { getChildren, isFunction } from "../../compiler/syntax/nodes.ts";
import type { Loop } from "./find-loops.ts";
import { Bailout } from "./bailout.ts";

/** A name that the loop declares. */
export interface Binding {
  readonly references: ES.Identifier[];
}

export interface Scopes {
  /** Keyed by the identifiers that reference or declare a binding. */
  readonly bindings: Map<Node, Binding>;
  /** The nodes that execute directly for a row, excluding nested functions and classes, in pre-order. */
  readonly directNodes: Set<Node>;
}

export function analyzeScopes(loop: Loop, tree: ScopeTree): Scopes {
  const bindings = new Map<Node, Binding>();
  const directNodes = new Set<Node>();
  const innerNodes = new Set<Node>();
  const bindingsByDeclaration = new Map<Declaration, Binding>();

  const addName = (node: ES.Identifier): void => {
    const role = classifyIdentifier(node, tree.parents);
    const declaration = role && tree.findBinding(node.name, node);
    if (!declaration) return;
    const isParameter = declaration.scope === loop.node && declaration.kind !== "function";
    if (!isParameter && !innerNodes.has(declaration.scope)) return;
    const binding = bindingsByDeclaration.get(declaration) ?? { references: [] };
    bindingsByDeclaration.set(declaration, binding);
    bindings.set(node, binding);
    if (role === "reference") binding.references.push(node);
  };

  const visitNode = (node: Node, isDirect: boolean): void => {
    innerNodes.add(node);
    if (isDirect) directNodes.add(node);
    rejectUnanalyzable(node, loop, isDirect);
    if (node.type === "Identifier") return addName(node);
    const areChildrenDirect = isDirect && !isFunction(node) && node.type !== "ClassBody";
    for (const child of new Set(getChildren(node))) visitNode(child, areChildrenDirect);
  };

  for (const node of [...loop.parameters, loop.body]) if (node) visitNode(node, true);
  return { bindings, directNodes };
}

function rejectUnanalyzable(node: Node, loop: Loop, isDirect: boolean): void {
  if (/^(JSX|TSEnum|TSModule|WithStatement|Decorator)/.test(node.type))
    throw new Bailout("it contains syntax that cannot be inlined");
  if (node.type === "Identifier" && node.name === "eval") throw new Bailout("it uses eval");
  if (loop.kind === "rows") return;
  if (node.type === "Identifier" && node.name === "arguments") throw new Bailout("it uses `arguments`");
  if (isDirect && node.type === "VariableDeclaration" && node.kind === "var") throw new Bailout("it declares a `var`");
}

/** Returns undefined for an identifier that is a property key or a label. */
function classifyIdentifier(
  node: ES.Identifier,
  parents: Map<Node, Node | undefined>,
): "reference" | "declaration" | undefined {
  const parent = parents.get(node)! as Node & Partial<Record<"key" | "value" | "property" | "label", unknown>>;
  const isKey = (parent.key === node && parent.value !== node) || parent.property === node;
  if (parent.label === node || (isKey && !(parent as ES.Property).computed)) return undefined;
  if (isKey) return "reference";
  const { pattern, owner } = findEnclosingPattern(node, parents);
  const { id, param, params } = owner as { id?: Node; param?: Node; params?: Node[] };
  return id === pattern || param === pattern || params?.includes(pattern) ? "declaration" : "reference";
}

/** Returns the outermost pattern that has `node` as a target, or else `node`, with its parent. */
export function findEnclosingPattern(node: Node, parents: Map<Node, Node | undefined>): { pattern: Node; owner: Node } {
  const owner = parents.get(node)!;
  const isTarget =
    owner.type === "Property"
      ? owner.value === node && parents.get(owner)!.type === "ObjectPattern"
      : owner.type === "AssignmentPattern"
        ? owner.left === node
        : /^(ObjectPattern|ArrayPattern|RestElement)$/.test(owner.type);
  return isTarget ? findEnclosingPattern(owner, parents) : { pattern: node, owner };
}
