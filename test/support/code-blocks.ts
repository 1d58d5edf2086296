export interface CodeBlock {
  language: string;
  /** The words after the language on the opening line. */
  flags: string[];
  code: string;
  line: number;
}

export function parseCodeBlocks(markdown: string): CodeBlock[] {
  const text = markdown.replaceAll("\r\n", "\n");
  return [...text.matchAll(/^( *)```(.*)\n([^]*?)^\1```$/gm)].map((match) => {
    const [language, ...flags] = match[2].trim().split(/\s+/);
    const code = match[3].replace(new RegExp(`^${match[1]}`, "gm"), "");
    return { language, flags, code, line: text.slice(0, match.index).split("\n").length };
  });
}

/** A whole script from an example, which may leave out `extends Node`, or be only the body of `_ready`. */
export function wrapGDScript(code: string): string {
  if (/^extends /m.test(code)) return code;
  if (/^func \w/m.test(code)) return `extends Node\n${code}`;
  const indent = /^ +(?=\S)/m.exec(code)?.[0] ?? "\t";
  return `extends Node\nfunc _ready() -> void:\n${code.replace(/^(?=.)/gm, indent)}`;
}

/** The lines that an example declares with `// prints: TEXT` or `# prints: TEXT` comments, in order. */
export function parseExpectedOutput(code: string): string[] {
  return [...code.matchAll(/(?:\/\/|#) prints: (.*)$/gm)].map((match) => match[1]);
}
