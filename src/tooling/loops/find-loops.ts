import type * as ES from "estree";
import { stripTypes } from "../../compiler/syntax/nodes.ts";
import type { ModuleSource } from "../module-source.ts";
import { type Node, findStaticKey, findReceiver } from "../syntax.ts";
import { createParentMap, isFunction } from "../../compiler/syntax/nodes.ts";
import { Bailout } from "./bailout.ts";

/** A loop that may iterate over a query. `node` is its callback or its statement. */
export interface Loop {
  readonly kind: "forEach" | "rows";
  readonly node: ES.ArrowFunctionExpression | ES.FunctionExpression | ES.ForOfStatement;
  /** `receiver.forEach` or `receiver.rows`. */
  readonly callee: ES.MemberExpression;
  readonly parameters: readonly (ES.Pattern | null)[];
  readonly body: Node;
}

type Annotated = { typeAnnotation?: { typeAnnotation: { type: string; typeName?: { name?: string } } } };

const COLLECTION_METHODS = /^(map|filter|flatMap|slice|concat|sort|toSorted|split|keys|values|entries|entities|from)$/;
const COLLECTION_TYPES = /^(Readonly)?(Array|Map|Set)$/;

/** Syntactic analysis of a module, without type information. */
export class ModuleAnalysis {
  readonly parents: Map<Node, Node | undefined>;
  private readonly source: ModuleSource;

  constructor(source: ModuleSource) {
    this.source = source;
    this.parents = source.scopes.parents;
  }

  isGlobal(name: ES.Identifier): boolean {
    return this.source.scopes.findBinding(name.name, name) === undefined;
  }

  /** A heuristic that only decides whether to rewrite a loop. The receiver is checked at run time. */
  inferReceiverKind(receiver: Node, followsBindings = true): "query" | "other" | undefined {
    const node = stripTypes(receiver);
    if (node.type === "ArrayExpression" || node.type === "NewExpression") return "other";
    if (findReceiver(node, "query")) return "query";
    if (node.type === "CallExpression" && node.callee.type === "MemberExpression") {
      return COLLECTION_METHODS.test(findStaticKey(node.callee) ?? "") ? "other" : undefined;
    }
    const binding =
      followsBindings && node.type === "Identifier" ? this.source.scopes.findBinding(node.name, node) : undefined;
    if (binding?.kind === "const" && binding.value) return this.inferReceiverKind(binding.value, false);
    if (binding?.kind !== "parameter") return undefined;
    const { name } = node as ES.Identifier;
    const parameter = (binding.scope as ES.Function).params.find(
      (pattern) => pattern.type === "Identifier" && pattern.name === name,
    );
    const type = (parameter as Annotated | undefined)?.typeAnnotation?.typeAnnotation;
    if (type?.typeName?.name === "Query") return "query";
    return type?.type === "TSArrayType" || COLLECTION_TYPES.test(type?.typeName?.name ?? "") ? "other" : undefined;
  }
}

/** Returns the receiver if `node` is `receiver.forEach(…)` or `for (… of receiver.rows())`. */
export function findLoopReceiver(node: Node): Node | undefined {
  return node.type === "ForOfStatement" ? findReceiver(node.right, "rows") : findReceiver(node, "forEach");
}

export function parseLoop(node: Node): Loop {
  const call = (node.type === "ForOfStatement" ? node.right : node) as ES.CallExpression;
  const callee = stripTypes(call.callee) as ES.MemberExpression;
  if (!isExtractable(callee.object)) throw new Bailout("its receiver is `super` or contains `?.`");
  const loop = { ...(node.type === "ForOfStatement" ? parseRowsLoop(node) : parseForEach(call)), callee };
  if (loop.parameters.length === 0) throw new Bailout("it has no row parameters");
  for (const parameter of loop.parameters) {
    for (const part of parameter ? createParentMap(parameter).keys() : []) {
      if (
        part.type === "AssignmentPattern" ||
        part.type === "RestElement" ||
        (part.type === "Property" && part.computed)
      ) {
        throw new Bailout("a parameter has a default value, a rest element or a computed key");
      }
    }
  }
  return loop;
}

/** Whether `receiver` can be passed to a function. Splitting an optional chain would change what it short-circuits. */
function isExtractable(receiver: Node): boolean {
  const node = stripTypes(receiver);
  if (node.type === "MemberExpression")
    return !node.optional && (node.object.type === "Super" || isExtractable(node.object));
  if (node.type === "CallExpression") return !(node as ES.SimpleCallExpression).optional && isExtractable(node.callee);
  return node.type !== "Super" && node.type !== "ChainExpression";
}

function parseForEach({ arguments: [callback, ...extraArguments] }: ES.CallExpression): Omit<Loop, "callee"> {
  const node = callback && stripTypes(callback);
  if (!node || !isFunction(node) || extraArguments.length > 0)
    throw new Bailout("its callback is not written in the call");
  if (node.async || node.generator) throw new Bailout("its callback is async or a generator");
  const parameters = node.params.filter((param) => param.type !== "Identifier" || param.name !== "this");
  return { kind: "forEach", node: node as Loop["node"], parameters, body: node.body };
}

function parseRowsLoop(node: ES.ForOfStatement): Omit<Loop, "callee"> {
  const { left, body } = node;
  const { arguments: args } = node.right as ES.CallExpression;
  const pattern = left.type === "VariableDeclaration" && /^(const|let)$/.test(left.kind) && left.declarations[0].id;
  if (!pattern || pattern.type !== "ArrayPattern") throw new Bailout("it does not start with `for (const [a, b] of`");
  if (node.await || args.length > 0) throw new Bailout("it is not a plain `for … of query.rows()`");
  return { kind: "rows", node, parameters: pattern.elements, body };
}
