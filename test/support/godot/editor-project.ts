import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "../../../scripts/setup/paths.ts";
import { installCli } from "../cli.ts";
import { writeFiles } from "../scratch.ts";
import { createScratchProject } from "./engine.ts";

const SUPPORT = ["runner.gd", "suite.gd", "editor_suite.gd"].map((name) => join(ROOT, "test/support/godot", name));

// The editor does not fully initialize under --script, so a plugin starts the runner.
const DRIVER = {
  "addons/driver/plugin.cfg": `[plugin]\nname="Driver"\ndescription=""\nauthor=""\nversion=""\nscript="plugin.gd"\n`,
  "addons/driver/plugin.gd": `@tool
extends EditorPlugin
func _ready():
\tget_tree().set_script(load("res://test/support/godot/runner.gd"))
\tget_tree().call("_initialize")
`,
};

/** A user's project from the directory `fixture` beside a test file, with the npm package and that test in it. */
export async function createEditorProject(suite: string, fixture: string): Promise<string> {
  const files = Object.fromEntries(
    [suite, ...SUPPORT].map((path) => [relative(ROOT, path), readFileSync(path, "utf8")]),
  );
  const settings = `run/main_scene="res://main.tscn"
[editor]
run/main_run_args="--headless"
[rendering]
renderer/rendering_method="gl_compatibility"`;
  const project = await createScratchProject({
    from: join(suite, "..", fixture),
    files: { ...files, "test/.gdignore": "" },
    settings: `[application]\n${settings}`,
  });
  await installCli(project);
  writeFiles(project, DRIVER);
  const file = join(project, "project.godot");
  const plugins = readFileSync(file, "utf8").replace('plugin.cfg"', '$&, "res://addons/driver/plugin.cfg"');
  writeFileSync(file, plugins);
  return project;
}
