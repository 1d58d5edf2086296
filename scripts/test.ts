import { execa } from "execa";
import { findClang } from "./setup/clang.ts";
import { findXvfb } from "./setup/display.ts";
import { runCommand } from "./setup/errors.ts";
import { findExportTemplates, findQuickJs } from "./setup/godot.ts";
import { ROOT } from "./setup/paths.ts";
import { prepareProject } from "./setup/project.ts";
import { findTool } from "./setup/tools.ts";

async function installTestTools(): Promise<void> {
  await findQuickJs();
  await findExportTemplates();
  await findXvfb();
  await findClang();
  await findTool("git");
}

await runCommand(async () => {
  // Tests also prepare what they need. Doing it first shows progress, keeps downloads out of the tests' timeouts,
  // and reports a missing tool once.
  await prepareProject();
  // A filtered run may need none of these.
  if (process.argv.length === 2) await installTestTools();
  const options = { cwd: ROOT, preferLocal: true, stdio: "inherit", reject: false } as const;
  return (await execa("vitest", ["run", ...process.argv.slice(2)], options)).exitCode ?? 1;
});
