import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { tsPlugin } from "@sveltejs/acorn-typescript";
import { Parser } from "acorn";
import type * as ES from "estree";
import { stripTypes } from "../compiler/syntax/nodes.ts";
import { ScopeTree } from "../compiler/syntax/scopes.ts";
import { type SourceOrigin, CompileError } from "../compiler/syntax/tree.ts";
import { getSpan } from "./syntax.ts";

const parsers = { plain: Parser.extend(tsPlugin()), jsx: Parser.extend(tsPlugin({ jsx: true })) };
/** The maximum length of a chain of const aliases to follow. The chain may be cyclic. */
const MAX_ALIAS_DEPTH = 8;
const packageRoots = new Map<string, string | undefined>();

/** Returns the root of the godotecs package if `directory` is inside it. */
function findPackageRoot(directory: string): string | undefined {
  if (!packageRoots.has(directory)) {
    let root: string | undefined;
    try {
      root =
        JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).name === "godotecs" ? directory : undefined;
    } catch {
      root = dirname(directory) === directory ? undefined : findPackageRoot(dirname(directory));
    }
    packageRoots.set(directory, root);
  }
  return packageRoots.get(directory);
}

/** Whether `path` is in the package's dist/, whose jobs and loops are already compiled. */
export function isBuiltPackage(path: string): boolean {
  const root = findPackageRoot(dirname(path));
  return root !== undefined && relative(root, path).split(/[\\/]/)[0] === "dist";
}

/** A parsed TypeScript or JavaScript file. Positions refer to the original text. */
export class ModuleSource {
  readonly text: string;
  readonly path: string;
  /** The file name in errors. For the package's own sources it starts with "godotecs/". */
  readonly label: string;
  readonly program: ES.Program;
  readonly scopes: ScopeTree;

  constructor(text: string, path: string) {
    this.text = text;
    this.path = path;
    const root = findPackageRoot(dirname(path));
    const isPackageSource = root !== undefined && path.startsWith(join(root, "src", "/"));
    this.label = (isPackageSource ? join("godotecs", relative(root, path)) : relative(process.cwd(), path)).replaceAll(
      "\\",
      "/",
    );
    try {
      const parser = /\.[cm]?ts$/.test(path) ? parsers.plain : parsers.jsx;
      this.program = parser.parse(text, { ecmaVersion: "latest", sourceType: "module", locations: true }) as ES.Program;
    } catch (error) {
      const { pos = 0, message } = error as Error & { pos?: number };
      const diagnostic = `${message.replace(/ \(\d+:\d+\)$/, "")}. Correct the syntax, or move the jobs to a separate file.`;
      const lineStart = text.slice(0, pos).lastIndexOf("\n") + 1;
      const [line] = /.*/.exec(text.slice(lineStart))!;
      const from = lineStart + line.length - line.trimStart().length;
      throw new CompileError(
        "E101",
        { file: this.label, line: 1, source: text },
        from,
        lineStart + line.length,
        diagnostic,
      );
    }
    this.scopes = new ScopeTree(this.program);
  }

  getOrigin(node: ES.Node): SourceOrigin {
    const { start, end } = getSpan(node);
    return { file: this.label, line: node.loc!.start.line, source: this.text.slice(start, end) };
  }

  /** Returns the name of the godotecs export that `expression` refers to, or "*" for the namespace. */
  findExportName(expression: ES.Node, remainingDepth = MAX_ALIAS_DEPTH): string | undefined {
    const node = stripTypes(expression);
    if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier") {
      return this.findExportName(node.object, remainingDepth) === "*" ? node.property.name : undefined;
    }
    if (node.type !== "Identifier") return this.isGodotecsSpecifier(findLoadedSpecifier(node)) ? "*" : undefined;
    const binding = this.scopes.findBinding(node.name, node);
    if (binding?.kind !== "const") return this.isGodotecsSpecifier(binding?.from) ? binding!.imported : undefined;
    const source = binding.member?.[0] ?? binding.value;
    if (!source || remainingDepth === 0) return undefined;
    const name = this.findExportName(source, remainingDepth - 1);
    return !binding.member ? name : name === "*" ? binding.member[1] : undefined;
  }

  isGodotecsSpecifier(specifier: string | undefined): boolean {
    if (!specifier?.startsWith(".")) return specifier === "godotecs";
    const target = resolve(dirname(this.path), specifier);
    const root = findPackageRoot(dirname(target));
    return root !== undefined && /^(src|dist)[\\/]/.test(relative(root, target));
  }
}

/** Returns the specifier of `await import("…")` or `require("…")`. */
function findLoadedSpecifier(node: ES.Node): string | undefined {
  const isImport = node.type === "AwaitExpression" && node.argument.type === "ImportExpression";
  const isRequire =
    node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require";
  const specifier = isImport
    ? (node.argument as ES.ImportExpression).source
    : isRequire
      ? node.arguments[0]
      : undefined;
  return specifier?.type === "Literal" ? String(specifier.value) : undefined;
}
