// Scope analysis for the job compiler and the build step: resolves each name to its declaration.
import type * as ES from "estree";
import { isFunction, getBoundNames, createParentMap } from "./nodes.ts";

/** One declared name. */
export interface Binding {
  readonly kind: "import" | "const" | "variable" | "parameter" | "function" | "other";
  /** The node in which it is visible. */
  readonly scope: ES.Node;
  /** The statement, function or clause that declares it. */
  readonly declaration: ES.Node;
  /** For an import: its module, and the exported name or "*". */
  readonly from?: string;
  readonly imported?: string;
  /** For a plain `const name = …`. */
  readonly value?: ES.Node;
  /** For `const { key: name } = object`. */
  readonly member?: readonly [object: ES.Node, key: string];
}

const BLOCK_TYPES = /^(Program|BlockStatement|StaticBlock|SwitchStatement|For(In|Of)?Statement|TSModuleBlock)$/;
const VAR_SCOPE_TYPES = /^(Program|StaticBlock|TSModuleBlock)$/;

function getAssignmentTarget(node: ES.Node): ES.Node | null {
  if (node.type === "UpdateExpression") return node.argument;
  return /^(AssignmentExpression|For(In|Of)Statement)$/.test(node.type) ? (node as ES.AssignmentExpression).left : null;
}

/** The declarations in a module or a function. */
export class ScopeTree {
  /** Every node, in depth-first order, with its parent. */
  readonly parents: Map<ES.Node, ES.Node | undefined>;
  private readonly bindingsByScope = new Map<ES.Node, Map<string, Binding>>();
  private readonly assignedBindings = new Set<Binding | undefined>();

  constructor(root: ES.Node) {
    this.parents = createParentMap(root);
    for (const node of this.parents.keys()) this.addDeclaration(node);
    for (const node of this.parents.keys())
      for (const name of getBoundNames(getAssignmentTarget(node)))
        this.assignedBindings.add(this.findBinding(name, node));
  }

  /** Resolves `name` at `location`. Returns undefined if it is declared outside the root. */
  findBinding(name: string, location: ES.Node): Binding | undefined {
    for (let node: ES.Node | undefined = location, child; node; child = node, node = this.parents.get(node)) {
      const binding = this.bindingsByScope.get(node)?.get(name);
      if (binding && !(node.type === "SwitchStatement" && node.discriminant === child)) return binding;
    }
    return undefined;
  }

  findAncestor(node: ES.Node, matches: (ancestor: ES.Node) => boolean): ES.Node | undefined {
    let ancestor = this.parents.get(node);
    while (ancestor && !matches(ancestor)) ancestor = this.parents.get(ancestor);
    return ancestor;
  }

  /** Whether `binding` is assigned after its declaration. */
  isAssigned(binding: Binding): boolean {
    return this.assignedBindings.has(binding);
  }

  private addDeclaration(node: ES.Node): void {
    const findBlock = () => this.findAncestor(node, ({ type }) => BLOCK_TYPES.test(type))!;
    const addBindings = (pattern: ES.Node | null, details: Omit<Binding, "declaration">): void => {
      const bindings = this.bindingsByScope.get(details.scope) ?? new Map<string, Binding>();
      for (const name of getBoundNames(pattern)) bindings.set(name, { ...details, declaration: node });
      this.bindingsByScope.set(details.scope, bindings);
    };
    if (node.type === "ImportDeclaration") {
      for (const specifier of node.specifiers) {
        const named =
          specifier.type === "ImportSpecifier" &&
          (specifier.imported.type === "Identifier" ? specifier.imported.name : String(specifier.imported.value));
        const imported = named || (specifier.type === "ImportNamespaceSpecifier" ? "*" : "default");
        addBindings(specifier.local, { kind: "import", from: String(node.source.value), imported, scope: findBlock() });
      }
    } else if (node.type === "VariableDeclaration") {
      // The scope of a `var` is its function's body, which excludes the default values of the parameters.
      const isVarScope = (ancestor: ES.Node) =>
        VAR_SCOPE_TYPES.test(ancestor.type) || isFunction(this.parents.get(ancestor)!);
      const scope = node.kind === "var" ? this.findAncestor(node, isVarScope)! : findBlock();
      for (const { id, init } of node.declarations) {
        const value = id.type === "Identifier" ? (init ?? undefined) : undefined;
        addBindings(id, { kind: node.kind === "const" ? "const" : "variable", value, scope });
        for (const property of node.kind === "const" && id.type === "ObjectPattern" && init ? id.properties : []) {
          if (
            property.type === "Property" &&
            !property.computed &&
            property.key.type === "Identifier" &&
            property.value.type === "Identifier"
          )
            addBindings(property.value, { kind: "const", member: [init!, property.key.name], scope });
        }
      }
    } else if (isFunction(node)) {
      if ("id" in node && node.id)
        addBindings(node.id, { kind: "function", scope: node.type === "FunctionDeclaration" ? findBlock() : node });
      for (const param of node.params) addBindings(param, { kind: "parameter", scope: node });
    } else if (node.type === "CatchClause") {
      addBindings(node.param, { kind: "variable", scope: node });
    } else if (node.type === "ClassExpression") {
      addBindings(node.id ?? null, { kind: "other", scope: node });
    } else if (/^(Class|TSEnum|TSModule)Declaration$/.test(node.type)) {
      addBindings((node as ES.ClassDeclaration).id, { kind: "other", scope: findBlock() });
    }
  }
}
