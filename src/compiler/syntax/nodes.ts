// Traversal of ESTree syntax, which may contain TypeScript nodes.
import type * as ES from "estree";

const TYPE_KEYS = new Set(["typeAnnotation", "returnType", "typeParameters", "typeArguments", "loc"]);
const TYPE_STATEMENTS = /^TS(Interface|TypeAlias)Declaration$|^TSDeclare/;

/** Returns the children of `node`, excluding type annotations. */
export function getChildren(node: ES.Node): ES.Node[] {
  if (TYPE_STATEMENTS.test(node.type)) return [];
  const children: ES.Node[] = [];
  for (const [key, value] of Object.entries(node)) {
    if (typeof value !== "object" || TYPE_KEYS.has(key)) continue;
    for (const child of Array.isArray(value) ? value : [value])
      if (typeof child?.type === "string") children.push(child);
  }
  return children;
}

export function isFunction(node: ES.Node): node is ES.Function {
  return /^(ArrowFunctionExpression|Function(Expression|Declaration))$/.test(node.type);
}

/**
 * Maps each node under `root` to its parent, in depth-first order. Iterative, because the input may be deeply nested.
 */
export function createParentMap(root: ES.Node): Map<ES.Node, ES.Node | undefined> {
  const parents = new Map<ES.Node, ES.Node | undefined>();
  const stack: [node: ES.Node, parent?: ES.Node][] = [[root]];
  while (stack.length > 0) {
    const [node, parent] = stack.pop()!;
    parents.set(node, parent);
    for (const child of getChildren(node).reverse()) stack.push([child, node]);
  }
  return parents;
}

/** Returns the names that `pattern` binds. */
export function getBoundNames(pattern: ES.Node | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "AssignmentPattern":
      return getBoundNames(pattern.left);
    case "RestElement":
      return getBoundNames(pattern.argument);
    case "Property":
      return getBoundNames(pattern.value);
    case "ArrayPattern":
      return pattern.elements.flatMap(getBoundNames);
    case "ObjectPattern":
      return pattern.properties.flatMap(getBoundNames);
    default:
      return [];
  }
}

const TYPE_WRAPPERS = /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/;

/** Returns the expression inside any TypeScript casts. */
export function stripTypes(node: ES.Node): ES.Node {
  while (TYPE_WRAPPERS.test(node.type)) node = (node as ES.ExpressionStatement).expression;
  return node;
}
