import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildRuntimes } from "../../scripts/build-addon.ts";
import { findIncompatibilities } from "../../scripts/checks/engine-compatibility.ts";
import { ROOT } from "../../scripts/setup/paths.ts";

test.each(["runtime.js", "runtime.release.js"])(
  "%s stays within V8 12.4 without Intl, and QuickJS-ng",
  async (name) => {
    await buildRuntimes();
    const code = readFileSync(join(ROOT, "addons/godotecs/bin", name), "utf8");
    expect(code).toContain("ecmaVersion");
    expect(await findIncompatibilities(code)).toEqual([]);
  },
);

test.each([
  [String.raw`/\p{L}/u.test(1)`, String.raw`Unicode property escape: \p{L}`],
  [String.raw`new RegExp("[\\P{Lu}]", "u")`, String.raw`Unicode property escape: \P{Lu}`],
  ["new RegExp(String.raw`\\p{N}${1}`, 'u')", String.raw`Unicode property escape: \p{N}`],
  ["/(?i:a)b/.test(1)", "syntax: Invalid regular expression"],
  ["/(?<a>x)|(?<a>y)/.test(1)", "syntax: Invalid regular expression"],
  ["{ using file = null; }", "syntax: Unexpected token"],
  ["new Intl.Collator()", "global: Intl"],
  ["new globalThis.Intl.Collator()", "built-in: globalThis.Intl"],
  ["new Float16Array(1)", "global: Float16Array"],
  ["new URL(1)", "global: URL"],
  ["module.exports = { Buffer }", "global: Buffer"],
  ["Promise.try(1)", "built-in: Promise.try"],
  ["new Map().getOrInsert(1, 2)", "method: getOrInsert"],
  ["(1000).toLocaleString()", "method: toLocaleString"],
])("%s is reported", async (code, finding) => {
  expect(await findIncompatibilities(code)).toEqual([expect.stringContaining(finding)]);
});

test("local names, property names and comments are not reported", async () => {
  const code = String.raw`const Intl = { Temporal: 1 }; console.log(Intl.Temporal, /\\p{2}/); // \p{L}`;
  expect(await findIncompatibilities(code)).toEqual([]);
});
