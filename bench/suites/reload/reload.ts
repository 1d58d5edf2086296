import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { prepareGodotProject, createTempDirectory, startProgram } from "../../project.ts";
import type { ReloadParams } from "./suite.ts";
import type { Benchmark } from "../../harness/types.ts";

const FRAME_MS = 1000 / 60;

const createModuleSource = (index: number): string => `import { component, field, job, system, write } from "godotecs";
export const Part = component("Part${index}", { value: field.f32(), rate: field.f32(1) });
const grow = job((part, dt) => { part.value += part.rate * dt * ${index + 2}; });
export const Grow = system("Grow${index}", { onUpdate: (state) => state.query(write(Part)).run(grow, state.delta) });`;

const createVersionSource = (version: number): string => `import { system } from "godotecs";
let hasRun = false;
export const PrintVersion = system("PrintVersion", { place: "last", onUpdate() { if (!hasRun) console.log("version", ${version}); hasRun = true; } });`;

const createMainSource = (indices: number[]): string => `import { activeWorld } from "godotecs/godot";
import { PrintVersion } from "./version.ts";
${indices.map((i) => `import * as m${i} from "./m${i}.ts";`).join("\n")}
const parts = [${indices.map((i) => `m${i}`).join()}];
for (const { Grow } of parts) activeWorld().addSystem(Grow);
for (const { Part } of parts) activeWorld().createMany(100_000 / parts.length, Part);
activeWorld().addSystem(PrintVersion);`;

/** Writes the game, and returns it with `save`, which writes its next version. */
function writeGame(modules: number) {
  const directory = createTempDirectory();
  mkdirSync(join(directory, "game"));
  const indices = Array.from({ length: modules }, (_, index) => index);
  for (const index of indices) writeFileSync(join(directory, `game/m${index}.ts`), createModuleSource(index));
  writeFileSync(join(directory, "game/main.ts"), createMainSource(indices));
  const game = {
    directory,
    version: -1,
    save: () => writeFileSync(join(directory, "game/version.ts"), createVersionSource(++game.version)),
  };
  game.save();
  return game;
}

/** The metric is the median of `waitForUpdate`'s times. The delay makes saves fall at every phase of a frame. */
function createBenchmark(
  game: ReturnType<typeof writeGame>,
  waitForUpdate: () => Promise<unknown>,
  getVersion: () => number,
  toMetric = (ms: number) => ms,
): Benchmark {
  const times: number[] = [];
  return {
    async run() {
      await sleep(100 + ((times.length * 7) % FRAME_MS));
      const start = performance.now();
      game.save();
      await waitForUpdate();
      times.push(performance.now() - start);
    },
    metric: () => toMetric(times.toSorted((a, b) => a - b)[times.length >> 1]),
    result: () => ({ written: game.version, seen: getVersion() }),
  };
}

const importEsbuild = (root: string): Promise<typeof import("esbuild")> =>
  import(`${root}node_modules/esbuild/lib/main.js`);

export async function rebuild({ root, modules }: ReloadParams, toMetric?: (ms: number) => number): Promise<Benchmark> {
  const game = writeGame(modules);
  const outfile = join(game.directory, "out.js");
  const entryPoints = [join(game.directory, "game/main.ts")];
  const { context } = await importEsbuild(root);
  const builder = await context({ entryPoints, outfile, bundle: true, packages: "external", sourcemap: true });
  await builder.rebuild();
  const seen = () => Number(/"version", (\d+)/.exec(readFileSync(outfile, "utf8"))![1]);
  return createBenchmark(game, () => builder.rebuild(), seen, toMetric);
}

export const budget = (params: ReloadParams): Promise<Benchmark> => rebuild(params, (ms) => 3 * ms + FRAME_MS);

export async function reload({ root, modules }: ReloadParams): Promise<Benchmark> {
  const game = writeGame(modules);
  const godot = prepareGodotProject(root, game.directory);
  const settings = join(game.directory, "project.godot");
  const paths = `[godotecs]\ngame_entry="res://game/main.ts"\ngame_bundle="res://bench.js"`;
  writeFileSync(
    settings,
    `${readFileSync(settings, "utf8")}\n${paths}\n[application]\nrun/main_scene="res://empty.tscn"\n`,
  );
  writeFileSync(join(game.directory, "empty.tscn"), `[gd_scene format=3]\n[node name="Empty" type="Node"]\n`);

  const cli = fileURLToPath(`${root}node_modules/.cache/godotecs/bench-cli.mjs`);
  const entryPoints = [fileURLToPath(`${root}src/tooling/cli/main.ts`)];
  const { build } = await importEsbuild(root);
  await build({ entryPoints, outfile: cli, bundle: true, format: "esm", platform: "node", packages: "external" });
  const watch = [cli, "build", "--watch", "--json", "--exit-with-stdin"];
  await startProgram(process.execPath, watch, game.directory).waitForLine(/"ok":true/);
  const running = startProgram(godot, ["--headless", "--max-fps", "60", "--quit-after", "18000"], game.directory);
  let seen: number;
  const waitForVersion = async () => (seen = Number((await running.waitForLine(/^version (\d+)/))[1]));
  await waitForVersion();
  return createBenchmark(game, waitForVersion, () => seen);
}
