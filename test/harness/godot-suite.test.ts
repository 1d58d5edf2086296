import { join } from "node:path";
import { expect, test } from "vitest";
import { runGodot, createScratchProject } from "../support/godot/engine.ts";
import { runSuite } from "../support/godot/run-suite.ts";
import { createScratchDirectory } from "../support/scratch.ts";

async function runTests(tests: Record<string, string>, header = "") {
  const functions = Object.entries(tests).map(
    ([name, body]) => `func test_${name}():\n\t${body.replaceAll("; ", "\n\t")}\n`,
  );
  const source = `${header}\nextends "res://test/support/godot/suite.gd"\n${functions.join("")}`;
  const result = await runSuite(join(createScratchDirectory({ "a_test.gd": source }), "a_test.gd"));
  return { outside: result.run.join("\n"), getFailures: (name: string) => result.tests[`test_${name}`].join("\n") };
}

test("each kind of failure fails its own test and no other", async () => {
  const { getFailures } = await runTests({
    wrong: "assert_eq([1], [2])",
    far: "assert_near(Transform3D(), Transform3D().translated(Vector3.UP))",
    empty: "pass",
    error: 'assert_true(true); push_error("boom")',
    aborted: "assert_true(true); await wait_frames(); var nothing = null; nothing.call_it()",
    too_few: 'expect_error("boom", 2); push_error("boom")',
    too_many: 'expect_error("boom"); push_error("boom"); push_error("boom")',
    logged: 'expect_error("late"); push_error.call_deferred("late"); await wait_for_error("late")',
    good: 'assert_eq({"a": [1]}, {"a": [1.0]}); assert_near([Vector2.ONE], PackedVector2Array([Vector2.ONE]))',
  });
  expect(getFailures("wrong")).toMatch(/Expected \[2\], got \[1\]\s+at .*a_test.gd:4/);
  expect(getFailures("far")).toContain("within");
  expect(getFailures("empty")).toBe("Asserts nothing");
  expect(getFailures("error")).toContain("Unexpected ERROR: boom");
  expect(getFailures("aborted")).toContain("Unexpected SCRIPT ERROR");
  expect(getFailures("too_few")).toContain("and got 1");
  expect(getFailures("too_many")).toContain("Unexpected ERROR: boom");
  expect([getFailures("logged"), getFailures("good")]).toEqual(["", ""]);
});

test("a test that waits past its timeout fails", async () => {
  expect((await runTests({ stuck: "await renamed" }, "# @timeout 1")).getFailures("stuck")).toContain("Still waiting");
});

test("a leak at exit fails the file", async () => {
  expect((await runTests({ leak: "assert_true(Node.new() != null)" })).outside).toContain("leaked");
});

test.each([
  ["a killed engine", "OS.kill(OS.get_process_id())", "SIGKILL"],
  ["an early quit", "get_tree().quit(); await wait_frames(9)", "quit before"],
])("%s fails that test and those after it", async (_, body, failure) => {
  const { getFailures } = await runTests({ before: "assert_true(true)", stop: body, after: "assert_true(true)" });
  expect(getFailures("before")).toBe("");
  expect(getFailures("stop")).toContain(failure);
  expect(getFailures("after")).toContain("Did not run");
});

test("a file that does not parse fails with the parser's message", async () => {
  const { getFailures, outside } = await runTests({ broken: "var = 1" });
  expect(outside).toContain("Parse Error");
  expect(getFailures("broken")).toContain("Did not run");
});

test("a scratch project has the add-on enabled", async () => {
  const main = 'extends SceneTree\nfunc _initialize():\n\tprint(root.has_node("Ecs"))\n\tquit()\n';
  const { stdout, errors } = await runGodot(await createScratchProject({ files: { "main.gd": main } }), [
    "-s",
    "main.gd",
  ]);
  expect(errors).toEqual([]);
  expect(stdout).toMatch(/true$/);
});
