import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTempDirectory } from "../../project.ts";
import type { ShippingParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const directory = createTempDirectory();
const project = join(directory, "project");
const game = join(directory, "out/game.x86_64");

const env = { ...process.env, XDG_DATA_HOME: directory, XDG_CONFIG_HOME: directory, XDG_CACHE_HOME: directory };
const runProgram = (program: string, args: string[], options?: { env: NodeJS.ProcessEnv }): string =>
  execFileSync(program, args, {
    cwd: project,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    ...options,
  });
const runScript = (root: string, name: string, ...args: string[]): string =>
  runProgram(process.execPath, [join(root, "scripts", name), ...args], { env: process.env });
const runCli = (root: string, command: string): string =>
  runProgram(process.execPath, [join(root, "dist/tooling/cli/main.js"), command]);
const runOneFrame = (program: string): string => runProgram(program, ["--headless", "--quit-after", "1"]);

function writeProjectFile(name: string, text: string): void {
  mkdirSync(dirname(join(project, name)), { recursive: true });
  writeFileSync(join(project, name), text);
}

function timeCommand(command: () => string): Benchmark {
  let output: string;
  return { run: () => void (output = command()), result: () => output };
}

/** For a command that takes too long to repeat. */
function timeCommandOnce(command: () => string): Benchmark {
  const startTime = performance.now();
  const output = command();
  const ms = performance.now() - startTime;
  return { run() {}, result: () => output, metric: () => ms };
}

const createGameSource = (
  n: number,
): string => `import { LocalTransform, component, field, job, system, write } from "godotecs";
import { activeWorld } from "godotecs/godot";
const Pace = component("game.Pace${n}", { speed: field.f32(${n}) });
const rise = job((t, pace, dt) => { if (t.pos.y < ${n}) t.pos.y += pace.speed * dt; });
activeWorld().addSystem(system("game.Rise${n}", { onUpdate(state) {
  state.query(write(LocalTransform), Pace).run(rise, state.delta);
  state.query(write(Pace)).forEach((pace) => { pace.speed *= 0.99; });
} }));
activeWorld().create(LocalTransform, Pace);
`;

function createBareProject({ template }: ShippingParams): void {
  writeProjectFile("project.godot", 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n');
  writeProjectFile("main.tscn", '[gd_scene format=3]\n[node name="Main" type="Node"]\n');
  const preset =
    'name="Game"\nplatform="Linux"\nrunnable=true\nexport_filter="all_resources"\ninclude_filter=""\nexclude_filter=""';
  writeProjectFile(
    "export_presets.cfg",
    `[preset.0]\n${preset}\n[preset.0.options]\ncustom_template/release=${JSON.stringify(template)}\n`,
  );
  mkdirSync(dirname(game));
}

function installPackage({ root }: ShippingParams): void {
  writeProjectFile("node_modules/.gdignore", "");
  symlinkSync(root, join(project, "node_modules/godotecs"), "junction");
  runScript(root, "build.ts");
}

function createGameProject(params: ShippingParams): void {
  createBareProject(params);
  installPackage(params);
  const numbers = Array.from({ length: params.files! }, (_, n) => n);
  for (const n of numbers) writeProjectFile(`src/part${n}.ts`, createGameSource(n));
  const count = 'import { activeWorld } from "godotecs/godot";\nconsole.log(`${activeWorld().count()} entities`);\n';
  writeProjectFile("src/main.ts", numbers.map((n) => `import "./part${n}.ts";\n`).join("") + count);
  runCli(params.root, "init");
}

function exportProject({ godot }: ShippingParams): string {
  runProgram(godot, ["--headless", "--export-release", "Game", game]);
  return readdirSync(dirname(game)).join();
}

export function node(params: ShippingParams): Benchmark {
  installPackage(params);
  writeProjectFile("main.mjs", params.source!);
  return timeCommand(() => runProgram(process.execPath, ["main.mjs"]));
}

export function startBare(params: ShippingParams): Benchmark {
  createBareProject(params);
  return timeCommand(() => runOneFrame(params.godot));
}

export function start(params: ShippingParams): Benchmark {
  createGameProject(params);
  runProgram(params.godot, ["--headless", "--import"]);
  return timeCommand(() => runOneFrame(params.godot));
}

export function startExported(params: ShippingParams): Benchmark {
  createGameProject(params);
  exportProject(params);
  return timeCommand(() => runOneFrame(game));
}

export function build(params: ShippingParams): Benchmark {
  createGameProject(params);
  return timeCommand(() => (rmSync(join(project, "game.bundle.js")), runCli(params.root, "build")));
}

export function exportBare(params: ShippingParams): Benchmark {
  createBareProject(params);
  return timeCommandOnce(() => exportProject(params));
}

export function exportGame(params: ShippingParams): Benchmark {
  createGameProject(params);
  return timeCommandOnce(() => exportProject(params));
}

export function pack({ root }: ShippingParams): Benchmark {
  mkdirSync(project);
  return timeCommandOnce(() => runScript(root, "package.ts", "--out", directory));
}
