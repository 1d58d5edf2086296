// Finds the component definitions in GDScript source, so that the editor can register them without running the script.

export interface DefinitionCall {
  /** The method of `Ecs`. */
  readonly method: string;
  /** The source between the parentheses, on one line: a constant expression for each argument. */
  readonly arguments: string;
  /** Whether `arguments` may reference the script's constants. */
  readonly hasNames: boolean;
  /** The source of the "migrate" option, which is omitted from `arguments`. */
  readonly migrate?: string;
}

const METHODS = new Set(["define_component", "define_shared_component"]);
// Outside strings and comments, valid GDScript has non-ASCII characters only in identifiers. Unicode property escapes
// are not used, because a V8 that is built without Intl rejects them.
const TOKEN_PATTERN =
  /#.*|\\\r?\n|[r&^]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')|[A-Za-z_\u{aa}-\u{10ffff}][\w\u{aa}-\u{10ffff}]*|\.?\d(?:[eE][+-]|[\w.])*|[<>=!*]=|<<|>>|\*\*|\S/gu;
const IDENTIFIER_PATTERN = /^[A-Za-z_\u{aa}-\u{10ffff}][\w\u{aa}-\u{10ffff}]*$/u;
const CONSTANT_WORDS = new Set(
  "true false null PI TAU INF NAN preload int float bool String StringName Color Quaternion Vector2 Vector2i Vector3 Vector4 deg_to_rad sqrt".split(
    " ",
  ),
);

/** Omits calls whose arguments can only be evaluated at run time. */
export function findDefinitionCalls(source: string): DefinitionCall[] {
  if (!source.includes("define_")) return [];
  const tokens = (source.match(TOKEN_PATTERN) ?? []).filter((token) => !/^[#\\]/.test(token));
  const constants = new Set(
    tokens.filter((_, position) => tokens[position - 1] === "const" || tokens[position - 1] === "enum"),
  );
  const variables = new Set(tokens.filter((_, position) => tokens[position - 1] === "var"));
  return tokens.flatMap((method, position) => {
    if (!METHODS.has(method) || tokens[position - 1] !== "." || tokens[position + 1] !== "(") return [];
    const { argumentTokens, migrate } = extractMigrateOption(getBracketedTokens(tokens, position + 1));
    // A word after a dot is a member, and one before "=" is a Dictionary's key.
    const isName = (token: string, index: number): boolean =>
      IDENTIFIER_PATTERN.test(token) &&
      !CONSTANT_WORDS.has(token) &&
      argumentTokens[index - 1] !== "." &&
      argumentTokens[index + 1] !== "=";
    const names = argumentTokens.filter(isName);
    const isConstant = (name: string): boolean =>
      constants.has(name) || (startsWithUpperCase(name) && !variables.has(name));
    const callsMethod = argumentTokens.some((token, index) => token === "." && argumentTokens[index + 2] === "(");
    if (argumentTokens.length === 0 || callsMethod || !names.every(isConstant)) return [];
    return [{ method, arguments: argumentTokens.join(" "), hasNames: names.length > 0, migrate }];
  });
}

function startsWithUpperCase([first]: string): boolean {
  return first !== first.toLowerCase();
}

/**
 * Returns the index of the first closing bracket (or comma, if `stopsAtComma`) at nesting depth 0, starting at `from`.
 */
function findEndIndex(tokens: string[], from: number, stopsAtComma: boolean): number {
  let depth = 0;
  for (let position = from; position < tokens.length; position++) {
    if (/^[([{]$/.test(tokens[position])) depth++;
    else if (
      /^[)\]}]$/.test(tokens[position]) ? depth-- === 0 : stopsAtComma && depth === 0 && tokens[position] === ","
    )
      return position;
  }
  return from;
}

function getBracketedTokens(tokens: string[], openingIndex: number): string[] {
  return tokens.slice(openingIndex + 1, findEndIndex(tokens, openingIndex + 1, false));
}

/** Separates the "migrate" option, a Callable, from the arguments, which must be constant. */
function extractMigrateOption(tokens: string[]): { argumentTokens: string[]; migrate?: string } {
  const optionsIndex = findEndIndex(tokens, findEndIndex(tokens, 0, true) + 1, true);
  const position = tokens.findIndex((token, index) => index > optionsIndex && /^&?["']?migrate["']?$/.test(token));
  if (position < 0) return { argumentTokens: tokens };
  const end = findEndIndex(tokens, position, true);
  return {
    argumentTokens: [...tokens.slice(0, position), ...tokens.slice(tokens[end] === "," ? end + 1 : end)],
    migrate: tokens.slice(position + 2, end).join(""),
  };
}
