// Every ts and gdscript block in the manual is a complete program, unless it has the flag `fragment`. It runs here, and
// must print exactly the lines that its `prints:` comments declare.
import { globSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../scripts/setup/paths.ts";
import { parseCodeBlocks, parseExpectedOutput, wrapGDScript } from "./support/code-blocks.ts";
import { runSuite } from "./support/godot/run-suite.ts";
import { bundleProgram, runBundle } from "./support/runtimes.ts";
import { createScratchDirectory } from "./support/scratch.ts";

const SUITE = `extends "res://test/support/godot/suite.gd"
func test_example():
	var example = load(get_script().resource_path.get_base_dir().path_join("example.gd"))
	if assert_true(example.can_instantiate()):
		var instance = example.new()
		if instance is Node:
			add_child(instance)
		await wait_physics_frames(3)
		await wait_frames(3)
`;

function expectOutput(stdout: string, source: string) {
  expect(stdout === "" ? [] : stdout.split(/\r?\n/), "printed lines").toEqual(parseExpectedOutput(source));
}

async function checkInGodot(gdscript: string, typescript = "") {
  const files = { "doc_test.gd": SUITE, "doc_test.ts": typescript, "example.gd": wrapGDScript(gdscript) };
  const { tests, run, printed } = await runSuite(join(createScratchDirectory(files), "doc_test.gd"));
  expect([...tests.test_example, ...run].join("\n")).toBe("");
  expectOutput(printed, `${typescript}\n${gdscript}`);
}

async function checkInNode(source: string) {
  const bundle = await bundleProgram(source, { platform: "node", packages: "external" });
  symlinkSync(join(ROOT, "node_modules"), join(dirname(bundle), "node_modules"), "junction");
  expectOutput(await runBundle(bundle), source);
}

for (const page of globSync(["README.md", "docs/**/*.md"], { cwd: ROOT }).toSorted()) {
  let lastTypeScript = "";
  for (const { language, flags, code, line } of parseCodeBlocks(readFileSync(join(ROOT, page), "utf8"))) {
    if (flags.includes("fragment")) continue;
    const title = `${page}:${line} runs and prints its expected output`;
    if (language === "gdscript") {
      const bundle = flags.includes("with-ts") ? lastTypeScript : "";
      test(title, () => checkInGodot(code, bundle));
    } else if (language === "ts" || language === "typescript") {
      lastTypeScript = code;
      const needsGodot = /\b(from|import) "(godot|godotecs\/godot)"/.test(code);
      test(title, () => (needsGodot ? checkInGodot("extends Node", code) : checkInNode(code)));
    }
  }
}

test("parseCodeBlocks finds an indented block", () => {
  expect(parseCodeBlocks("a\r\n- b\r\n  ```ts x\r\n  one\r\n    two\r\n  ```\r\n")).toEqual([
    { language: "ts", flags: ["x"], code: "one\n  two\n", line: 3 },
  ]);
});

test("an example that raises an error fails", async () => {
  await expect(checkInNode('import "godotecs"; throw new Error("boom");')).rejects.toThrow("boom");
  const reportsError = { actual: expect.stringContaining("boom") };
  await expect(checkInGodot('push_error("boom")')).rejects.toMatchObject(reportsError);
  await expect(checkInGodot("extends Node", 'throw new Error("boom");')).rejects.toMatchObject(reportsError);
});

test("an example with wrong, undeclared or missing output fails", async () => {
  await checkInNode("console.log(1, { x: 2 }); // prints: 1 { x: 2 }");
  await checkInGodot("print(2) # prints: 2", "console.log(1); // prints: 1");
  for (const source of ["console.log(1); // prints: 2", "console.log(1);", "// prints: 1"]) {
    await expect(checkInNode(source)).rejects.toThrow("printed lines");
  }
  await expect(checkInGodot("print(1) # prints: 2")).rejects.toThrow("printed lines");
  await expect(checkInGodot("extends Node", "console.log(1);")).rejects.toThrow("printed lines");
});
