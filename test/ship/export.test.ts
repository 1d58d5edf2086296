import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { getExportEnvironment } from "../../scripts/setup/godot.ts";
import { findLibnode } from "../../scripts/setup/libnode.ts";
import { ROOT } from "../../scripts/setup/paths.ts";
import { createCheckoutProject, getGodotPath, runGodot, createScratchProject } from "../support/godot/engine.ts";
import {
  GDSCRIPT_GAME,
  MAIN_SCENE,
  NO_TOOLS,
  findHostDirectories,
  createExportPreset,
  readPack,
} from "../support/godot/exports.ts";
import { createScratchDirectory, writeFiles } from "../support/scratch.ts";

const BIN = "addons/godotecs/bin";

test("the swarm's own preset exports a release that runs elsewhere, with no editor files and no debugger", async () => {
  const exportDirectory = createScratchDirectory();
  const args = ["--export-release", "Linux", join(exportDirectory, "swarm.x86_64")];
  const exported = await runGodot(await createCheckoutProject(), args, {
    env: await getExportEnvironment(await getGodotPath()),
  });
  // Some examples are projects of their own, which Godot mentions.
  const exportErrors = exported.errors.filter((error) => !error.includes("another project.godot"));
  expect([exportErrors, exported.exitError]).toEqual([[], undefined]);

  const directory = join(createScratchDirectory(), "moved");
  renameSync(exportDirectory, directory);
  const options = { program: join(directory, "swarm.x86_64"), env: NO_TOOLS };
  const { errors, exitError, stdout } = await runGodot(directory, ["--", "--frames", "20"], options);
  expect([errors, exitError]).toEqual([[], undefined]);
  expect(JSON.parse(/^\{.*/m.exec(stdout)![0])).toMatchObject({ entities: 100_000, backend: "wasm-simd" });

  const pack = readPack(join(directory, "swarm.pck"));
  const paths = [...pack.keys()];
  expect(paths).toContain("examples/swarm/swarm.bundle.js");
  expect(paths.filter((path) => /\/editor\/|\/icons\/|plugin\.|node_modules|\.ts$|\.json$/.test(path))).toEqual([]);
  const listSources = (map: Buffer) => JSON.parse(map.toString()).sources.join("\n");
  const TOOLS = /src\/editor\/(debugger\/session|godot\/(editor-tools|game-tools|reloader))/;
  expect(listSources(readFileSync(join(ROOT, BIN, "runtime.js.map")))).toMatch(TOOLS);
  expect(listSources(pack.get(`${BIN}/runtime.js.map`)!)).not.toMatch(TOOLS);
  expect(pack.get(`${BIN}/runtime.js`)!.equals(readFileSync(join(ROOT, BIN, "runtime.release.js")))).toBe(true);
  const licences = readFileSync(join(directory, "godotecs-licenses.txt"), "utf8");
  expect(licences).toMatch(/GodotECS[^]*acorn/);
  expect(licences.includes("nodejs 26")).toBe((await findLibnode()).isRelocatable);
});

describe("a game in GDScript alone", () => {
  let project: string;
  let settings: string;
  beforeAll(async () => {
    project = await createScratchProject({ files: GDSCRIPT_GAME, settings: MAIN_SCENE, imported: false });
    settings = readFileSync(join(project, "project.godot"), "utf8");
  });

  test("exports as a debug build of selected scenes, in one file with its libraries", async () => {
    const files = 'export_filter="scenes"\nexport_files=PackedStringArray("res://main.tscn")';
    writeFiles(project, {
      "export_presets.cfg": await createExportPreset({ files, options: "binary_format/embed_pck=true" }),
    });
    const directory = createScratchDirectory();
    const program = join(directory, "game.x86_64");
    const exported = await runGodot(project, ["--export-debug", "Game", program]);
    expect([exported.errors, exported.exitError]).toEqual([[], undefined]);

    const { errors, exitError, stdout } = await runGodot(directory, [], { program, env: NO_TOOLS });
    expect([errors, exitError]).toEqual([[], undefined]);
    expect(stdout).toContain("at (1.0, 7.0, 3.0) of 1");
    // Without conda, the host uses Debian's libnode from the tool cache.
    const { isRelocatable, libraryDirectory } = await findLibnode();
    expect(new Set(findHostDirectories(stdout))).toEqual(
      new Set([directory, isRelocatable ? directory : libraryDirectory]),
    );
  });

  const NO_BUILD = "[godotecs]\neditor/build_typescript=false\n";
  test.each([
    { description: "a bundle that was never built", code: "E204", extraSettings: NO_BUILD, source: "export {};" },
    {
      description: "a named bundle that is missing",
      code: "E204",
      extraSettings: '[godotecs]\ngame_bundle="res://gone.js"\n',
    },
    { description: "a platform with no runtime", code: "E201", platform: "Web", name: "index.html" },
    {
      description: "no bundle, as a pack alone,",
      code: "E204",
      extraSettings: NO_BUILD,
      source: "export {};",
      name: "game.pck",
    },
  ])("an export with $description reports it once, and leaves the previous export intact", async (testCase) => {
    const { code, extraSettings = "", source, platform, name = "game.x86_64" } = testCase;
    const presets = await createExportPreset({ platform });
    rmSync(join(project, "src"), { recursive: true, force: true });
    writeFiles(project, { "project.godot": settings + extraSettings, "export_presets.cfg": presets });
    if (source) writeFiles(project, { "src/main.ts": source });
    const directory = createScratchDirectory({ [name]: "the last export" });
    const isPack = name.endsWith(".pck");

    const run = await runGodot(project, [isPack ? "--export-pack" : "--export-release", "Game", join(directory, name)]);
    expect(run.stderr.match(/\bE\d{3}:/g)).toEqual([`${code}:`]);
    // Godot ends the export of a pack with 0, whatever a plugin reports.
    if (!isPack) expect(run.exitCode).toBe(1);
    expect(readdirSync(directory)).toEqual([name]);
    expect(readFileSync(join(directory, name), "utf8")).toBe("the last export");
    expect(readFileSync(join(project, "export_presets.cfg"), "utf8")).not.toContain("GodotECS");
  });
});
