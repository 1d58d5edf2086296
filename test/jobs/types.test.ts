import { execa } from "execa";
import { expect, test } from "vitest";

test("the types of a job follow from its terms or annotations, and the untyped form compiles", async () => {
  const options = { preferLocal: true, reject: false, cwd: import.meta.dirname };
  const { stdout, exitCode } = await execa("tsc", ["--noEmit", "--project", "fixtures"], options);
  expect({ stdout, exitCode }).toEqual({ stdout: "", exitCode: 0 });
});
