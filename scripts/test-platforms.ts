// Runs the tests for other platforms. Each directory in test/platforms is a platform. Its optional setup.ts exports
// `installTools`, which runs first, so that downloads and cross-builds are outside the tests' timeouts.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { createNpmCommand } from "./setup/arguments.ts";
import { runCommand, SetupError } from "./setup/errors.ts";
import { ROOT } from "./setup/paths.ts";
import { prepareProject } from "./setup/project.ts";

const TEST_DIRECTORY = join(ROOT, "test/platforms");
const PLATFORMS = readdirSync(TEST_DIRECTORY, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "fixtures")
  .map(({ name }) => name);

const command = createNpmCommand("run test:platforms")
  .description("Runs the tests for other platforms, under Wine or emulation.")
  .argument("[platforms...]", `${PLATFORMS.join(", ")}, or PLATFORM/FILE for one file (default: all)`)
  .option("-t, --test <pattern>", "runs only the tests whose names match")
  .parse();

await runCommand(async () => {
  const filters = command.args.length > 0 ? command.args : PLATFORMS;
  const platforms = new Set(filters.map((filter) => filter.split("/")[0]));
  for (const platform of platforms) {
    if (!PLATFORMS.includes(platform)) {
      throw new SetupError("E190", `Unknown platform "${platform}". Expected one of: ${PLATFORMS.join(", ")}.`);
    }
  }
  await prepareProject();
  for (const platform of platforms) {
    const setup = join(TEST_DIRECTORY, platform, "setup.ts");
    if (existsSync(setup)) await (await import(pathToFileURL(setup).href)).installTools();
  }
  const { test } = command.opts();
  const args = [
    ["run", "--config", "test/platforms/vitest.config.ts"],
    test ? ["--testNamePattern", test] : [],
    filters.map((filter) => `test/platforms/${filter}`),
  ].flat();
  return (await execa("vitest", args, { cwd: ROOT, preferLocal: true, stdio: "inherit", reject: false })).exitCode ?? 1;
});
