import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const codesIn = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

test("the manual has one row for each error code that the product raises, and no other", () => {
  const sources = ["src", "scripts", "addons"].flatMap((directory) =>
    readdirSync(join(ROOT, directory), { recursive: true })
      .filter((file) => /\.(ts|js|gd|cpp)$/.test(file) && !/(^|\/)bin\//.test(file))
      .map((file) => readFileSync(join(ROOT, directory, file), "utf8")),
  );
  const raised = new Set(sources.flatMap((source) => codesIn(source, /["'`](E\d{3})\b/g)));
  const documented = codesIn(
    readFileSync(join(ROOT, "docs/reference/errors.md"), "utf8"),
    /^\| (E\d{3}) +\|.+\|.+\|$/gm,
  );
  expect(documented.sort()).toEqual([...raised].sort());
});
