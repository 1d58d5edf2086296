// Reads the add-on's classes from their `##` comments and typed signatures.
import { globSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { ROOT } from "../setup/paths.ts";
import type { ApiMember, GdScriptClass } from "./model.ts";

const AUTOLOAD_PATH = "addons/godotecs/ecs.gd";
const SECTION_TITLES = { signal: "Signals", enum: "Enums", const: "Constants", var: "Properties", func: "Methods" };

/** A top-level declaration with its doc comment and annotations. Brackets may span lines. */
const DECLARATION =
  /^(?<comment>(?:##.*\n)*)(?<annotations>(?:@\w+(?:\(.*?\))?\s)*)(?<text>(?:static )?(?<keyword>signal|enum|const|var|func) (?<name>[a-zA-Z]\w*)(?:.*[({[]\n(?:\t.*\n)*?[)}\]])?.*)/gm;

/** Returns the `Ecs` autoload and each class that has a `class_name`, sorted by name. */
export function readGdScriptApi(): GdScriptClass[] {
  return globSync("addons/godotecs/**/*.gd", { cwd: ROOT })
    .flatMap((path) => parseGdScriptClass(path.replaceAll(sep, "/"), readFileSync(join(ROOT, path), "utf8")) ?? [])
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** Returns undefined for a script that has no global name. */
export function parseGdScriptClass(sourcePath: string, text: string): GdScriptClass | undefined {
  const source = text.replaceAll("\r\n", "\n");
  const name = sourcePath === AUTOLOAD_PATH ? "Ecs" : /^class_name (\w+)/m.exec(source)?.[1];
  if (!name) return undefined;
  const [, baseClass, classComment] = /^extends (.+)\n((?:##.*\n)*)/m.exec(source)!;
  const sections = new Map(Object.values(SECTION_TITLES).map((title) => [title, [] as ApiMember[]]));
  for (const { groups, index } of source.matchAll(DECLARATION)) {
    const { comment, annotations, text: declaration, keyword, name: memberName } = groups!;
    if (/\bpreload\(/.test(declaration) || comment.includes("@internal")) continue;
    const region = source
      .slice(0, index)
      .match(/^#(?:end)?region\b.*/gm)
      ?.at(-1)
      ?.match(/^#region (.+)/)?.[1];
    const title = region ?? SECTION_TITLES[keyword as keyof typeof SECTION_TITLES];
    const signature = formatSignature(declaration);
    if (!sections.has(title)) sections.set(title, []);
    sections.get(title)!.push({
      name: memberName,
      signatures: [annotations.startsWith("@export") ? `@export ${signature}` : signature],
      description: convertDocComment(comment) + formatEnumValues(declaration),
    });
  }
  return { name, baseClass, sourcePath, description: convertDocComment(classComment), sections };
}

function formatSignature(declaration: string): string {
  return declaration
    .replaceAll(/ *##.*/g, "")
    .replaceAll(/\s+/g, " ")
    .replaceAll(/(?<=\() |,? (?=\))|,(?= \})|:$/g, "");
}

function formatEnumValues(declaration: string): string {
  const values = [...declaration.matchAll(/^\t(\w+).*?(##.*)/gm)];
  return values.map(([, name, comment]) => `\n- \`${name}\`: ${convertDocComment(comment)}`).join("");
}

/** Converts Godot's BBCode to Markdown. Code blocks are fragments, which the doc tests do not run. */
function convertDocComment(comment: string): string {
  return comment
    .replaceAll(/^## ?/gm, "")
    .split(/\[\/?codeblock\]/)
    .map((part, index) => (index % 2 === 0 ? convertInlineTags(part).trim() : `\`\`\`gdscript fragment${part}\`\`\``))
    .join("\n\n")
    .trim();
}

function convertInlineTags(text: string): string {
  return text
    .replaceAll(/\s*(\[br\]\s*)+/g, "\n\n")
    .replaceAll(/\[\/?b\]/g, "**")
    .replaceAll(
      /\[code\]([^]*?)\[\/code\]|\[(?:(?:param|method|member|signal|constant|enum)\s+([\w.@]+)|([A-Z]\w*|bool|int|float))\](s\b)?/g,
      (_, code?: string, member?: string, type?: string, plural = "") => `\`${code ?? member ?? type}\`${plural}`,
    );
}
