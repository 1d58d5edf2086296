import type MagicString from "magic-string";
import type { Range } from "../syntax.ts";

/** Edits to a module's text. Loops can nest, so wrappers are applied last, innermost first. */
export class Edits {
  private readonly text: MagicString;
  private readonly wrappers: { range: Range; before: string; after: string }[] = [];

  constructor(text: MagicString) {
    this.text = text;
  }

  replaceRange(start: number, end: number, code: string): void {
    if (end > start) this.text.update(start, end, code);
  }

  wrapRange(range: Range, before: string, after: string): void {
    this.wrappers.push({ range, before, after });
  }

  applyWrappers(): void {
    const getLength = ({ range }: { range: Range }): number => range.end - range.start;
    for (const { range, before, after } of this.wrappers.sort((a, b) => getLength(a) - getLength(b))) {
      this.text.prependRight(range.start, before).appendLeft(range.end, after);
    }
  }
}
