// A function's captured variables can't be read at run time, so its source text decides whether it holds instance
// state.

const KEYWORDS = new Set(
  `arguments async await break case catch class const continue default delete do else extends false finally for function
  get if in instanceof let new null of return set static super switch this throw true try typeof undefined var void while
  yield __name __publicField`.split(/\s+/),
);
const NAME = "[A-Za-z_$\\u0080-\\uffff][\\w$\\u0080-\\uffff]*";
const NAMES = new RegExp(NAME, "g");
/** Excludes property accesses, object literal keys and the suffixes of number literals. */
const VARIABLES = new RegExp(`(?<![\\w$#]|(?<!\\.\\.)\\.\\s*)(?!(?<=[{,]\\s*)${NAME}\\s*:)${NAME}`, "g");
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`/g;
const PARAMETERS = new RegExp(
  `\\(([^()]*)\\)\\s*=>|(${NAME})\\s*=>|(?<![\\w$])(?!(?:if|for|while|switch)\\b)(${NAME}\\s*\\([^()]*)\\)\\s*\\{`,
  "g",
);
const DEFAULT_VALUES = /=[^,]*/g;
const DECLARATIONS = new RegExp(`\\b(?:let|const|var|function|class)\\b\\s*(${NAME}|\\{[^}]*\\}|\\[[^\\]]*\\])`, "g");

export type AnyFunction = (...args: never[]) => unknown;

interface SourceAnalysis {
  /** The source without comments and string contents. */
  readonly code: string;
  readonly freeVariables: readonly string[];
  readonly hasLexicalThis: boolean;
}

const MAX_CACHED_SOURCES = 4096;
const analyses = new Map<string, SourceAnalysis>();

function findNames(code: string, pattern: RegExp): string[] {
  return [...code.matchAll(pattern)].flatMap(
    (match) => match.slice(1).join().replace(DEFAULT_VALUES, "").match(NAMES) ?? [],
  );
}

function analyzeFunction(target: unknown): SourceAnalysis {
  const source = String(target);
  let analysis = analyses.get(source);
  if (analysis) return analysis;
  const code = source.replace(COMMENTS_AND_STRINGS, (text) =>
    text[0] === "`" ? `(${text.match(/(?<=\$\{)[^}]*/g)?.join() ?? 0})` : text[0] === "/" ? " " : "0",
  );
  const locals = new Set([...findNames(code, PARAMETERS), ...findNames(code, DECLARATIONS)]);
  const isFree = (name: string): boolean => !KEYWORDS.has(name) && !locals.has(name);
  const isArrow = /^(async\b\s*)?(\(|[^\s(]+\s*=>)/.test(code);
  analysis = {
    code,
    freeVariables: source.includes("[native code]") ? [] : [...new Set(code.match(VARIABLES))].filter(isFree),
    hasLexicalThis: isArrow && /\b(this|super)\b/.test(code),
  };
  if (analyses.size >= MAX_CACHED_SOURCES) analyses.clear();
  analyses.set(source, analysis);
  return analysis;
}

/** Lower-case globals such as `name` and `event` are common names of local variables too. */
function isGlobal(name: string): boolean {
  return /^([A-Z]|console$|is[A-Z]|parse[A-Z])/.test(name) && name in globalThis;
}

function listScopes(owner: object, factory: AnyFunction): unknown[] {
  const scopes: unknown[] = [factory];
  for (let prototype = Object.getPrototypeOf(owner); prototype; prototype = Object.getPrototypeOf(prototype)) {
    scopes.push(prototype.constructor);
  }
  return scopes;
}

/** The classes of `owner`, and `factory`, whose source text contains `target`. */
export function findEnclosingScopes(target: AnyFunction, owner: object, factory: AnyFunction): unknown[] {
  const source = String(target);
  return listScopes(owner, factory).filter((scope) => String(scope).includes(source));
}

/** For a class, the constructor: field initializers have no local variables. */
function getScopeCode(scope: unknown): string {
  const { code } = analyzeFunction(scope);
  if (!/^class\b/.test(code)) return code;
  const start = code.search(/(?<![\w$.])constructor\s*\(/);
  if (start < 0) return "";
  for (let end = start, depth = 0; end < code.length; end++) {
    if ("({".includes(code[end])) depth++;
    else if (")}".includes(code[end]) && --depth === 0 && code[end] === "}") return code.slice(start, end + 1);
  }
  return code.slice(start);
}

function isInstanceState(name: string, scopeCode: string): boolean {
  const variable = `(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`;
  const isInstanceAlias = new RegExp(`${variable}\\s*=\\s*this\\s*[;,\\n]|\\breturn\\s+${variable}\\s*;?\\s*\\}$`);
  if (isInstanceAlias.test(scopeCode)) return false;
  const parameters = /^(?:constructor|function\b[^(]*)\s*\(([^]*?)\)\s*\{/.exec(scopeCode)?.[1] ?? "";
  if (new RegExp(variable).test(parameters) || findNames(scopeCode, DECLARATIONS).includes(name)) return true;
  // A later declarator, as in `let a = 0, b = 0`, or a parameter of an immediately invoked function.
  const isDeclarator = new RegExp(`\\b(?:let|const|var)\\b[^;]*,\\s*${variable}\\s*(=(?![=>])|;)`).test(scopeCode);
  return isDeclarator || findNames(scopeCode, PARAMETERS).includes(name);
}

/**
 * For a function that `factory` creates for each instance: a captured variable that may differ between instances.
 * Without one, the same function of a new instance is equivalent once that instance has the same properties.
 */
export function findCapturedState(target: AnyFunction, owner: object, factory: AnyFunction): string | undefined {
  if (target.name.startsWith("bound ")) return findBoundState(target, owner, factory);
  const { freeVariables } = analyzeFunction(target);
  if (freeVariables.length === 0) return undefined;
  const scopeCodes = findEnclosingScopes(target, owner, factory).map(getScopeCode);
  if (scopeCodes.length === 0) return freeVariables.find((name) => !isGlobal(name));
  return freeVariables.find((name) => scopeCodes.some((code) => isInstanceState(name, code)));
}

/** A bound function has no source text, so this examines the arguments of the `bind` calls that may have created it. */
function findBoundState(target: AnyFunction, owner: object, factory: AnyFunction): string | undefined {
  const name = target.name.slice("bound ".length).replace(/[^\w]/g, ".");
  const bindCalls = new RegExp(`(?<![\\w$])${name}\\s*\\.bind\\s*\\(([^)]*)`, "g");
  for (const code of listScopes(owner, factory).map(getScopeCode)) {
    const variable = findNames(code, bindCalls).find(
      (argument) => !KEYWORDS.has(argument) && isInstanceState(argument, code),
    );
    if (variable !== undefined) return variable;
  }
  return undefined;
}

/** For a function that the factory does not create: whether an instance and its copy can both refer to it. */
export function isShareableFunction(target: AnyFunction, owner: object): boolean {
  const { code, freeVariables, hasLexicalThis } = analyzeFunction(target);
  if (/^class\b/.test(code) || isMethodOf(owner, target)) return true;
  // The source text does not show whether a free variable belongs to a module or holds the original.
  return !hasLexicalThis && !target.name.startsWith("bound ") && freeVariables.every(isGlobal);
}

function isMethodOf(owner: object, target: AnyFunction): boolean {
  for (let prototype = Object.getPrototypeOf(owner); prototype; prototype = Object.getPrototypeOf(prototype)) {
    if (Object.getOwnPropertyDescriptor(prototype, target.name)?.value === target) return true;
  }
  return false;
}
