// Access path analysis: tracks a loop's parameters through member accesses and const aliases.
import type * as ES from "estree";
import { stripTypes } from "../../compiler/syntax/nodes.ts";
import type { SitePath } from "../../core/query/inlined/site.ts";
import { type Node, findStaticKey, getSpan } from "../syntax.ts";
import type { Loop } from "./find-loops.ts";
import { type Scopes, findEnclosingPattern } from "./scopes.ts";

type Path = { -readonly [K in keyof SitePath]: SitePath[K] };

type FlatPattern = { properties: ES.AssignmentProperty[] };

/** The fields of one destructuring, such as `{ x, y } = source`. */
export type DestructuringGroup = readonly (readonly [key: string, path: number])[];

export class AccessPaths {
  readonly list: Path[] = [];
  /** The path of each parameter. */
  readonly roots: number[];
  /** Maps each rewritable member chain, and each direct use of a parameter, to its path. */
  readonly uses = new Map<Node, number>();
  /** Keyed by pattern. */
  readonly groups = new Map<Node, DestructuringGroup>();

  private readonly scopes: Scopes;
  private readonly parents: Map<Node, Node | undefined>;

  constructor(loop: Loop, scopes: Scopes, parents: Map<Node, Node | undefined>) {
    this.scopes = scopes;
    this.parents = parents;
    this.roots = loop.parameters.map((pattern, parameter) => {
      if (!pattern) return -1;
      const isUnused = pattern.type === "Identifier" && scopes.bindings.get(pattern)!.references.length === 0;
      if (isUnused) return -1;
      const root = this.internPath(parameter, []);
      this.bindPattern(pattern, root, 0);
      return root;
    });
  }

  /** Whether the body has a member access on a parameter that could be rewritten to a lane access. */
  get hasMembers(): boolean {
    return this.groups.size > 0 || [...this.uses.values()].some((path) => this.list[path].keys.length > 0);
  }

  private internPath(parameter: number, keys: readonly string[]): number {
    const text = JSON.stringify(keys);
    const existingIndex = this.list.findIndex(
      (existingPath) => existingPath.parameter === parameter && JSON.stringify(existingPath.keys) === text,
    );
    return existingIndex >= 0 ? existingIndex : this.list.push({ parameter, keys, read: false, written: false }) - 1;
  }

  private getMemberPath(path: number, keys: readonly string[]): number {
    return this.internPath(this.list[path].parameter, [...this.list[path].keys, ...keys]);
  }

  /** Binds `pattern` to `path`. Its names are initialized from the source position `initializedAt`. */
  private bindPattern(pattern: Node, path: number, initializedAt: number): void {
    if (pattern.type === "Identifier") {
      const { references } = this.scopes.bindings.get(pattern)!;
      if (references.some((name) => this.classifyUse(name) === "write")) return void (this.list[path].read = true);
      for (const name of references) this.trackReference(name, path, initializedAt);
    } else if (isFlatPattern(pattern)) {
      const { properties } = pattern as FlatPattern;
      const group = properties.map(
        (property) => [findStaticKey(property)!, this.getMemberPath(path, [findStaticKey(property)!])] as const,
      );
      this.groups.set(pattern, group);
      properties.forEach(({ value }, index) => this.bindPattern(value, group[index][1], initializedAt));
    } else {
      this.list[path].read = true;
    }
  }

  private trackReference(name: ES.Identifier, path: number, initializedAt: number): void {
    if (!this.scopes.directNodes.has(name) || getSpan(name).start < initializedAt)
      return void (this.list[path].read = true);
    const keys: string[] = [];
    let node: Node = name;
    for (let parent; (parent = this.skipCasts(node).parent).type === "MemberExpression"; node = parent) {
      const key = stripTypes(parent.object) === node && !parent.optional ? findStaticKey(parent) : undefined;
      if (key === undefined) break;
      keys.push(key);
    }
    const role = this.classifyUse(node);
    if (role === "opaque") return void (this.list[path].read = true);

    const accessedPath = this.getMemberPath(path, keys);
    if (keys.length > 0 || this.list[path].keys.length === 0) this.uses.set(node, accessedPath);
    const { parent } = this.skipCasts(node);
    if (role === "write") this.list[accessedPath].written = true;
    else if (this.isAliasDeclaration(parent, node)) this.bindPattern(parent.id, accessedPath, getSpan(parent).end);
    else this.list[accessedPath].read = true;
  }

  /**
   * Whether `parent` declares an alias of `node`. A declaration in a switch is excluded, because a jump to a later case
   * skips it.
   */
  private isAliasDeclaration(parent: Node, node: Node): parent is ES.VariableDeclarator {
    if (parent.type !== "VariableDeclarator" || stripTypes(parent.init!) !== node) return false;
    const declaration = this.parents.get(parent) as ES.VariableDeclaration;
    return /^(const|let)$/.test(declaration.kind) && this.parents.get(declaration)!.type === "BlockStatement";
  }

  /** Returns `node` including its enclosing casts, and the parent of that. */
  private skipCasts(node: Node): { outer: Node; parent: Node } {
    const parent = this.parents.get(node)!;
    return stripTypes(parent) === parent ? { outer: node, parent } : this.skipCasts(parent);
  }

  /**
   * A chain that is called or deleted is "opaque" and is not rewritten, because the operation depends on its object.
   */
  private classifyUse(node: Node): "read" | "write" | "opaque" {
    const { outer, parent } = this.skipCasts(node);
    const parentFields = parent as Partial<Record<"left" | "callee" | "tag" | "operator", unknown>>;
    if (parentFields.callee === outer || parentFields.tag === outer || parentFields.operator === "delete")
      return "opaque";
    if (parent.type === "UpdateExpression" || findEnclosingPattern(outer, this.parents).pattern !== outer)
      return "write";
    return parentFields.left === outer && /^(AssignmentExpression|For(In|Of)Statement)$/.test(parent.type)
      ? "write"
      : "read";
  }
}

/** `{ x, y: height }`, with no nesting, default or rest. */
function isFlatPattern(pattern: Node): pattern is Node & FlatPattern {
  const isPlain = (property: Node): boolean =>
    property.type === "Property" &&
    property.value.type === "Identifier" &&
    (findStaticKey(property) ?? "__proto__") !== "__proto__";
  return pattern.type === "ObjectPattern" && pattern.properties.length > 0 && pattern.properties.every(isPlain);
}
