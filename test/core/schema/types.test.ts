import { execa } from "execa";
import { expect, test } from "vitest";

test("a misspelt field, and a write through a read-only term, fail to compile", async () => {
  const options = { preferLocal: true, reject: false, cwd: import.meta.dirname };
  const { stdout, exitCode } = await execa("tsc", ["--noEmit", "--project", "fixtures"], options);
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
});
