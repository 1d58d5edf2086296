// Reads and edits project.godot. An edit leaves every other byte as the user saved it.
import { EcsError } from "../../core/errors.ts";

interface Entry {
  /** The section, a slash and the key, as Godot names a setting. */
  readonly name: string;
  /** The value's range in the text. */
  readonly start: number;
  readonly end: number;
}

const STRING = /"(?:[^"\\]|\\[^])*"/g;
const WHITESPACE_AND_COMMENTS = /(?:\s|;.*)*/y;
const SECTION = /\[([^\]\r\n]*)\]/y;
const KEY = new RegExp(`(${STRING.source}|[^=\\r\\n]+?)[ \\t]*=\\s*`, "y");
const VALUE_PART = new RegExp(`${STRING.source}|;.*|[^"]`, "y");
const ESCAPES: Record<string, string> = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r" };

export class ProjectFile {
  text: string;
  private entries: Entry[] = [];
  /** Where each section's last entry ends. */
  private sectionEnds = new Map<string, number>();

  constructor(text: string) {
    this.text = text;
    if (/\r(?!\n)/.test(text)) {
      throw new EcsError("E151", "project.godot has lines that end in a bare CR. Save it with LF or CRLF.");
    }
    this.parseSettings();
  }

  /** A setting's value as it is written. */
  getRaw(name: string): string | undefined {
    const entry = this.findEntry(name);
    return entry && this.text.slice(entry.start, entry.end);
  }

  /** The strings in a setting's value: one for a string, and any number for a list. */
  getStrings(name: string): string[] {
    return Array.from(this.getRaw(name)?.match(STRING) ?? [], unquoteString);
  }

  setString(name: string, value: string): void {
    this.setRaw(name, quoteString(value));
  }

  setStrings(name: string, values: string[]): void {
    this.setRaw(name, `PackedStringArray(${values.map(quoteString).join(", ")})`);
  }

  private findEntry(name: string): Entry | undefined {
    return this.entries.findLast((entry) => entry.name === name);
  }

  private setRaw(name: string, value: string): void {
    const { text } = this;
    const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
    const [section, ...key] = name.split("/");
    const line = `${key.join("/")}=${value}`;
    const entry = this.findEntry(name);
    const sectionEnd = this.sectionEnds.get(section);
    if (entry) {
      this.text = text.slice(0, entry.start) + value + text.slice(entry.end);
    } else if (sectionEnd === undefined) {
      this.text += [...(text.endsWith("\n") ? [] : [""]), "", `[${section}]`, "", line, ""].join(newline);
    } else {
      const lineEnd = sectionEnd + text.slice(sectionEnd).search(/\r?\n|$/);
      this.text = text.slice(0, lineEnd) + newline + line + text.slice(lineEnd);
    }
    this.parseSettings();
  }

  private parseSettings(): void {
    let offset = 0;
    const consumePattern = (pattern: RegExp): RegExpExecArray | null => {
      pattern.lastIndex = offset;
      const match = pattern.exec(this.text);
      offset += match?.[0].length ?? 0;
      return match;
    };
    /** A value ends with its line, unless a string or a bracket is open. */
    const consumeValue = (): number => {
      const start = offset;
      let end = offset;
      let depth = 0;
      for (let part; (part = consumePattern(VALUE_PART)?.[0]) && (part !== "\n" || depth > 0);) {
        if ("([{".includes(part)) depth++;
        if (")]}".includes(part)) depth--;
        if (/^[^\s;]/.test(part)) end = offset;
      }
      return depth === 0 && end > start && (offset === this.text.length || this.text[offset - 1] === "\n")
        ? end
        : this.throwSyntaxError(start);
    };

    this.entries = [];
    this.sectionEnds.clear();
    for (let section = ""; consumePattern(WHITESPACE_AND_COMMENTS) && offset < this.text.length;) {
      const header = consumePattern(SECTION);
      if (header) section = header[1].trim();
      else {
        const key = (consumePattern(KEY) ?? this.throwSyntaxError(offset))[1];
        const name = (section && `${section}/`) + (key.startsWith('"') ? unquoteString(key) : key);
        this.entries.push({ name, start: offset, end: consumeValue() });
      }
      this.sectionEnds.set(section, header ? offset : this.entries.at(-1)!.end);
    }
  }

  private throwSyntaxError(offset: number): never {
    const line = this.text.slice(0, offset).split("\n").length;
    throw new EcsError(
      "E151",
      `project.godot:${line}: expected a section header or a complete setting. Correct the line, and save the file as UTF-8.`,
    );
  }
}

function quoteString(value: string): string {
  return `"${value.replace(/["\\]/g, "\\$&")}"`;
}

function unquoteString(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|U[\da-fA-F]{6}|[^])/g, (_, escape: string) =>
      escape.length > 1 ? String.fromCodePoint(parseInt(escape.slice(1), 16)) : (ESCAPES[escape] ?? escape),
    );
}
