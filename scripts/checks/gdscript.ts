// usage: node scripts/checks/gdscript.ts [FILE...]; lints GDScript with Godot's own analyser, its warnings as errors.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { runCommand } from "../setup/errors.ts";
import { ROOT } from "../setup/paths.ts";
import { mirrorProject, prepareProject } from "../setup/project.ts";
import { findTool } from "../setup/tools.ts";

const COMMON_WARNINGS = [
  "unassigned_variable",
  "unused_variable",
  "unused_local_constant",
  "unused_private_class_variable",
  "unused_parameter",
  "unreachable_code",
  "unreachable_pattern",
  "standalone_expression",
  "standalone_ternary",
  "incompatible_ternary",
  "confusable_identifier",
  "assert_always_true",
  "assert_always_false",
];
const SOURCE_WARNINGS = [
  "untyped_declaration",
  "narrowing_conversion",
  "shadowed_variable",
  "shadowed_global_identifier",
];

async function listScripts(): Promise<string[]> {
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", "-z", "*.gd"];
  const paths = (await execa(await findTool("git"), args, { cwd: ROOT })).stdout.split("\0");
  // Fixtures may be broken on purpose.
  return paths.filter((path) => path && !path.includes("/fixtures/") && existsSync(join(ROOT, path)));
}

/** Whether the scripts are clean. */
async function lintScripts(godot: string, paths: string[], warnings: string[]): Promise<boolean> {
  const project = mirrorProject(mkdtempSync(join(tmpdir(), "godotecs-lint-")), {
    ...Object.fromEntries(warnings.map((name) => [`debug/gdscript/warnings/${name}`, "2"])),
    // Add-ons are exempt by default. The first setting is Godot 4.5's, the second 4.6's.
    "debug/gdscript/warnings/exclude_addons": "false",
    "debug/gdscript/warnings/directory_rules": '{"res://addons": 1}',
  });
  const args = ["--headless", "--no-header", "--path", project, "--script", "res://scripts/checks/gdscript.gd", "--"];
  const { all, failed } = await execa(godot, [...args, ...paths], { all: true, reject: false, timeout: 300_000 });
  rmSync(project, { recursive: true });
  console.log(all);
  return !failed && !/^(SCRIPT )?ERROR:/m.test(all);
}

await runCommand(async () => {
  const godot = await prepareProject();
  const requested = process.argv.slice(2).map((path) => resolve(path));
  const paths = requested.length > 0 ? requested : (await listScripts()).map((path) => `res://${path}`);
  const tests = paths.filter((path) => path.startsWith("res://test/") || path.startsWith(join(ROOT, "test")));
  const source = paths.filter((path) => !tests.includes(path));
  const results = [await lintScripts(godot, source, [...COMMON_WARNINGS, ...SOURCE_WARNINGS])];
  if (tests.length > 0) results.push(await lintScripts(godot, tests, COMMON_WARNINGS));
  return Number(results.includes(false));
});
