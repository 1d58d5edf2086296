import { afterAll, beforeAll, test } from "vitest";
import { runGodot } from "./engine.ts";
import { runSuite, listTestNames, type SuiteResult } from "./run-suite.ts";

/** Shows each test of a GDScript file as a vitest test. One Godot process runs those that pass the filters. */
export function register(path: string, runEngine = runGodot): void {
  let result: SuiteResult | undefined;
  // oxlint-disable-next-line no-empty-pattern -- vitest requires a pattern for the first parameter
  beforeAll(async ({}, file) => {
    const selected = file.tasks.filter((task) => task.mode === "run" || task.mode === "queued");
    result = await runSuite(path, { only: selected.map((task) => task.name), runEngine });
    if (result.printed) console.log(result.printed);
  });
  for (const name of listTestNames(path)) test(name, () => throwFailures(result!.tests[name]));
  afterAll(() => throwFailures(result?.run ?? []));
}

function throwFailures(failures: string[]): void {
  if (failures.length === 0) return;
  const error = new Error(failures.slice(0, 20).join("\n"));
  // The message has the GDScript locations; this file's stack would only obscure them.
  error.stack = "";
  throw error;
}
