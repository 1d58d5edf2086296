// Reads the exports of the package's entry points, with their signatures and doc comments, through TypeScript's API.
import { join, relative, sep } from "node:path";
import * as ast from "typescript/ast";
import {
  API,
  type Checker,
  type InterfaceType,
  SignatureKind,
  SymbolFlags,
  type Symbol,
  TypeFormatFlags,
} from "typescript/sync";
import tsconfig from "../../tsconfig.json" with { type: "json" };
import { ROOT } from "../setup/paths.ts";
import type { ApiDeclaration, ApiMember } from "./model.ts";

const TYPE_FORMAT = TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;

/** Returns each export, and then each interface and type alias that their signatures refer to. */
export function readTypeScriptApi(): ApiDeclaration[] {
  const api = new API({ cwd: ROOT });
  try {
    const [project] = api.createSnapshot({ openProjects: [join(ROOT, "tsconfig.build.json")] }).getProjects();
    const reader = new DeclarationReader(project.checker);
    for (const [entryPoint, [path]] of Object.entries(tsconfig.compilerOptions.paths)) {
      if (!entryPoint.startsWith("godotecs")) continue;
      const moduleSymbol = project.checker.getSymbolAtLocation(project.program.getSourceFile(join(ROOT, path))!)!;
      for (const symbol of project.checker.getExportsOfModule(moduleSymbol)) reader.addExport(symbol, entryPoint);
    }
    return reader.readDeclarations();
  } finally {
    api.close();
  }
}

class DeclarationReader {
  readonly #checker: Checker;
  /** By symbol id. Reading an export's signatures appends the types that it refers to. */
  readonly #queue = new Map<number, { symbol: Symbol; name: string; entryPoints: string[] }>();
  #isReadingExport = false;

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  addExport(exported: Symbol, entryPoint: string): void {
    const symbol = this.#resolveAlias(exported);
    if (isInternal(getNodes(symbol)[0])) return;
    const entryPoints = [...(this.#queue.get(symbol.id)?.entryPoints ?? []), entryPoint];
    this.#queue.set(symbol.id, { symbol, name: exported.name, entryPoints });
  }

  readDeclarations(): ApiDeclaration[] {
    return Array.from(this.#queue.values(), ({ symbol, name, entryPoints }) => {
      this.#isReadingExport = entryPoints.length > 0;
      const nodes = getNodes(symbol);
      const sourcePath = getSourcePath(nodes[0]);
      return { name, entryPoints, sourcePath, description: getDescription(nodes), ...this.#readShape(symbol, name) };
    });
  }

  #resolveAlias(symbol: Symbol): Symbol {
    return symbol.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol;
  }

  #isExported(symbol: Symbol | undefined): boolean {
    return symbol !== undefined && Boolean(this.#queue.get(symbol.id)?.entryPoints.length);
  }

  #readShape(symbol: Symbol, name: string): Pick<ApiDeclaration, "signatures" | "members"> {
    const [node] = getNodes(symbol);
    const checker = this.#checker;
    if (ast.isTypeAliasDeclaration(node)) {
      const header = `type ${name}${this.#formatTypeParameters(node)}`;
      const members = this.#readTypeAliasMembers(symbol, node);
      return {
        signatures: [members.length > 0 ? header : `${header} = ${this.#formatAliasedType(symbol, node)}`],
        members,
      };
    }
    if (ast.isClassDeclaration(node) || ast.isInterfaceDeclaration(node)) {
      const keyword = ast.isClassDeclaration(node) ? "class" : "interface";
      const unnamed = [...node.members].filter(
        (member) => ast.isConstructorDeclaration(member) || ast.isCallSignatureDeclaration(member),
      );
      const statics = ast.isClassDeclaration(node) ? checker.getPropertiesOfType(checker.getTypeOfSymbol(symbol)) : [];
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      // The members of an exported base are listed there. Those of any other base are listed here.
      const bases = checker.getBaseTypes(type as InterfaceType).filter((base) => this.#isExported(base.getSymbol()));
      const inherited = new Set(bases.flatMap((base) => checker.getPropertiesOfType(base)).map(getDeclarationKey));
      const properties = checker
        .getPropertiesOfType(type)
        .filter((member) => !inherited.has(getDeclarationKey(member)));
      const heritage = bases.map((base) => ` extends ${checker.typeToString(base)}`).join("");
      return {
        signatures: [`${keyword} ${name}${this.#formatTypeParameters(node)}${heritage}`],
        members: [
          ...unnamed.filter(isPublic).map((member) => this.#readUnnamedMember(member, name)),
          ...this.#readMembers([...statics, ...properties]),
        ],
      };
    }
    const type = checker.getTypeOfSymbol(symbol);
    if (ast.isFunctionDeclaration(node) || checker.getSignaturesOfType(type, SignatureKind.Call).length > 0) {
      return { signatures: this.#formatSignatures(symbol).map((text) => `function ${name}${text}`), members: [] };
    }
    const isInferred = !getTypeNode(node);
    if (isInferred && type.isObjectType()) {
      return { signatures: [`const ${name}`], members: this.#readMembers(checker.getPropertiesOfType(type)) };
    }
    const value = type.isNumberLiteralType() ? type.value : undefined;
    const suffix = value === undefined ? `: ${this.#formatType(symbol)}` : ` = ${value}`;
    return { signatures: [`const ${name}${suffix}`], members: [] };
  }

  /** A union that is derived from a constant, such as `keyof typeof TABLE`, is expanded. */
  #formatAliasedType(symbol: Symbol, node: ast.TypeAliasDeclaration): string {
    const type = this.#checker.getDeclaredTypeOfSymbol(symbol);
    if (!type.isUnionType() || !type.getTypes().every((member) => member.isStringLiteralType())) {
      return this.#formatNode(node.type);
    }
    return this.#checker.typeToString(type, undefined, TYPE_FORMAT | TypeFormatFlags.InTypeAlias);
  }

  /** `Pick` and `Omit` of an interface are listed as their properties. */
  #readTypeAliasMembers(symbol: Symbol, node: ast.TypeAliasDeclaration): ApiMember[] {
    if (!/^(Pick|Omit)</.test(node.type.getText())) return [];
    return this.#readMembers(this.#checker.getPropertiesOfType(this.#checker.getDeclaredTypeOfSymbol(symbol)));
  }

  #readUnnamedMember(node: ast.ConstructorDeclaration | ast.CallSignatureDeclaration, owner: string): ApiMember {
    const isConstructor = ast.isConstructorDeclaration(node);
    const signature = `${isConstructor ? `new ${owner}` : ""}${this.#formatFunction(node)}`;
    return {
      name: isConstructor ? "constructor" : "call",
      signatures: [signature],
      description: getDescription([node]),
    };
  }

  /** Leaves out what is inherited from Godot or the standard library, and the callbacks that start with `_`. */
  #readMembers(symbols: readonly Symbol[]): ApiMember[] {
    return symbols.flatMap((symbol) => {
      if (!symbol.declarations[0]?.path.includes("/src/")) return [];
      const nodes = getNodes(symbol);
      const [node] = nodes;
      const name = (node as ast.Node & { name: ast.Node }).name.getText();
      const isCallback = name.startsWith("_") && ast.isClassDeclaration(node.parent);
      if (!getSourcePath(node).startsWith("src/") || !isPublic(node) || name.startsWith("#") || isCallback) return [];
      const prefix = hasModifier(node, ast.SyntaxKind.StaticKeyword) ? "static " : "";
      const label = `${name}${symbol.flags & SymbolFlags.Optional ? "?" : ""}`;
      const isReadonly = hasModifier(node, ast.SyntaxKind.ReadonlyKeyword) || nodes.every(ast.isGetAccessorDeclaration);
      const overloads = getTypeNode(node) && !(symbol.flags & SymbolFlags.Method) ? [] : this.#formatSignatures(symbol);
      const signatures =
        overloads.length > 0
          ? overloads.map((text) => `${prefix}${label}${text}`)
          : [`${prefix}${isReadonly ? "readonly " : ""}${label}: ${this.#formatType(symbol)}`];
      return [{ name, signatures, description: getDescription(nodes) }];
    });
  }

  /** The source text keeps aliases and default values, so the checker is used only where a type is inferred. */
  #formatSignatures(symbol: Symbol): string[] {
    const type = this.#checker.getNonNullableType(this.#checker.getTypeOfSymbol(symbol));
    return this.#checker.getSignaturesOfType(type, SignatureKind.Call).map((signature) => {
      const node = signature.declaration?.resolve() as ast.SignatureDeclaration | undefined;
      if (!node?.type || signature.target !== undefined) {
        const text = this.#checker.signatureToString(signature, undefined, TYPE_FORMAT);
        return text.replaceAll(/(\?: [^,()]+) \| undefined(?=[,)])/g, "$1");
      }
      return this.#formatFunction(node);
    });
  }

  #formatFunction(node: ast.SignatureDeclaration): string {
    const parameters = node.parameters.map((parameter) => this.#formatNode(parameter)).join(", ");
    return `${this.#formatTypeParameters(node)}(${parameters})${node.type ? `: ${this.#formatNode(node.type)}` : ""}`;
  }

  #formatTypeParameters({ typeParameters }: { typeParameters?: readonly ast.Node[] }): string {
    return typeParameters ? `<${typeParameters.map((parameter) => this.#formatNode(parameter)).join(", ")}>` : "";
  }

  #formatType(symbol: Symbol): string {
    const typeNode = getTypeNode(getNodes(symbol)[0]);
    if (typeNode) return this.#formatNode(typeNode);
    return this.#checker.typeToString(this.#checker.getTypeOfSymbol(symbol), undefined, TYPE_FORMAT);
  }

  /** Returns the node's text on one line, without comments or namespace imports, and queues the types in it. */
  #formatNode(root: ast.Node): string {
    let text = root.getText();
    const visitNode = (node: ast.Node): void => {
      if (ast.isTypeReferenceNode(node)) {
        const { typeName } = node;
        if (ast.isQualifiedName(typeName)) text = text.replace(typeName.getText(), typeName.right.text);
        this.#queueReferencedType(typeName);
      }
      node.forEachChild(visitNode);
    };
    visitNode(root);
    return text
      .replaceAll(/\/\*[^]*?\*\/|\/\/ .*/g, "")
      .replaceAll(/\s+/g, " ")
      .replaceAll(/(?<=[([<]) |,? (?=[)\]]|>(?![=>]))|(?<== |^)\| /g, "")
      .trim();
  }

  #queueReferencedType(typeName: ast.Node): void {
    const reference = this.#checker.getSymbolAtLocation(typeName);
    if (!reference) return;
    const symbol = this.#resolveAlias(reference);
    if (!(symbol.flags & (SymbolFlags.Interface | SymbolFlags.TypeAlias)) || !this.#isReadingExport) return;
    if (this.#queue.has(symbol.id) || !symbol.declarations[0].path.includes("/src/")) return;
    const [node] = getNodes(symbol);
    if (getSourcePath(node).startsWith("src/") && !isInternal(node)) {
      this.#queue.set(symbol.id, { symbol, name: symbol.name, entryPoints: [] });
    }
  }
}

function getNodes(symbol: Symbol): ast.Node[] {
  return symbol.declarations.map((handle) => handle.resolve()!);
}

function getDeclarationKey({ declarations: [handle] }: Symbol): string {
  return `${handle?.path}:${handle?.index}`;
}

function getSourcePath(node: ast.Node): string {
  return relative(ROOT, node.getSourceFile().fileName).replaceAll(sep, "/");
}

function getTypeNode(node: ast.Node): ast.TypeNode | undefined {
  return (node as { type?: ast.TypeNode }).type;
}

function hasModifier(node: ast.Node, kind: ast.SyntaxKind): boolean {
  return node.getModifiers()?.some((modifier) => modifier.kind === kind) ?? false;
}

function isPublic(node: ast.Node): boolean {
  const { PrivateKeyword, ProtectedKeyword } = ast.SyntaxKind;
  return !hasModifier(node, PrivateKeyword) && !hasModifier(node, ProtectedKeyword) && !isInternal(node);
}

function isInternal(node: ast.Node): boolean {
  return /@internal\b/.test(getDocComment(node));
}

/** The text of the node's doc comment, without the delimiters. */
function getDocComment(node: ast.Node): string {
  const host = ast.isVariableDeclaration(node) ? node.parent.parent : node;
  const comment =
    /\/\*\*(?:(?!\*\/)[^])*\*\/(?=\s*$)/.exec(host.getFullText().slice(0, host.getLeadingTriviaWidth()))?.[0] ?? "";
  return comment
    .replaceAll(/^\/\*\*|\*\/$|\r/g, "")
    .replaceAll(/^[ \t]*\* ?/gm, "")
    .trim();
}

/** Joins the doc comments of overloads or accessors, and converts their tags to Markdown. */
function getDescription(nodes: ast.Node[]): string {
  return [...new Set(nodes.map(getDocComment).filter(Boolean))]
    .join("\n\n")
    .replaceAll(/\{@link (.*?)\}/g, "`$1`")
    .replaceAll(/\s*@param (\w+) /g, "\n\n`$1`: ")
    .replaceAll(/\s*@(returns|throws) /g, (_, tag: string) => `\n\n${tag === "returns" ? "Returns" : "Throws"}: `);
}
