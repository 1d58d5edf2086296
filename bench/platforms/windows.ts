// Compares the Windows host under Wine with the Linux host, in debug exports of one game. Run it on an idle machine.
import { cpSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { execa } from "execa";
import { installHost } from "../../scripts/host/install.ts";
import { buildWindowsHost } from "../../scripts/host/windows.ts";
import { getWindowsTemplate } from "../../scripts/platforms/windows-godot.ts";
import { runWithWine } from "../../scripts/platforms/wine.ts";
import { runCommand } from "../../scripts/setup/errors.ts";
import { findExportTemplates } from "../../scripts/setup/godot.ts";
import { ROOT } from "../../scripts/setup/paths.ts";
import { prepareProject } from "../../scripts/setup/project.ts";

const RUN_COUNT = 3;
const START_UP_RUN_COUNT = 7;
const MAX_RATIO = 1.3;
const MAX_START_UP_MS = 500;
const GAME_ARGS = ["--fixed-fps", "60", "--headless"];

type Results = Record<string, number>;
type Output = { stdout: string; stderr: string };
type Game = (args: string[]) => Promise<Output>;

function parseResults({ stdout, stderr }: Output): Results {
  const json = /^results (.*)/m.exec(stdout)?.[1];
  if (!json || stderr.includes("ERROR")) throw new Error(`The game failed:\n${stderr}`);
  return JSON.parse(json);
}

/** The CPU time of all child processes that have exited, in microseconds. It depends little on the machine's load. */
function readChildCpuTime(): number {
  // cutime and cstime in proc_pid_stat(5), in ticks of 10 ms.
  const [userTicks, systemTicks] = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ").slice(13);
  return (Number(userTicks) + Number(systemTicks)) * 10_000;
}

/** Runs all `games` in turn, `runCount` times. Returns each game's best time for each case, in milliseconds. */
async function measureGames(games: Game[], runCount: number, args: string[]): Promise<Results[]> {
  const bestResults = games.map((): Results => ({}));
  for (let run = 0; run < runCount; run++) {
    for (const [index, runGame] of games.entries()) {
      const cpuTimeBefore = readChildCpuTime();
      const results = parseResults(await runGame(args));
      if ("start-up" in results) results.cpu = readChildCpuTime() - cpuTimeBefore;
      for (const [name, microseconds] of Object.entries(results)) {
        bestResults[index][name] = Math.min(bestResults[index][name] ?? Infinity, microseconds / 1000);
      }
    }
  }
  return bestResults;
}

await runCommand(async () => {
  const godot = await prepareProject();
  using directory = mkdtempDisposableSync(join(tmpdir(), "godotecs-bench-"));
  const env = { XDG_DATA_HOME: directory.path, XDG_CONFIG_HOME: directory.path, XDG_CACHE_HOME: directory.path };

  function copyProject(name: string, excludedFiles: string[]): string {
    const project = join(directory.path, name);
    const filter = (path: string) => ![".gdignore", ...excludedFiles].includes(basename(path));
    cpSync(join(import.meta.dirname, "game"), project, { recursive: true, filter });
    return project;
  }
  const addonProject = copyProject("addon", []);
  cpSync(join(ROOT, "addons"), join(addonProject, "addons"), { recursive: true });
  installHost(await buildWindowsHost(), join(addonProject, "addons/godotecs/bin"));
  const baselineProject = copyProject("baseline", ["cases.gd"]);
  const settingsPath = join(baselineProject, "project.godot");
  writeFileSync(settingsPath, readFileSync(settingsPath, "utf8").split("[autoload]")[0]);

  async function exportGame(project: string, platform: string, template: string, fileName: string): Promise<string> {
    writeFileSync(
      join(project, "export_presets.cfg"),
      `[preset.0]\nname="Game"\nplatform="${platform}"\nrunnable=true\nexport_filter="all_resources"\ninclude_filter=""\nexclude_filter=""
[preset.0.options]\ncustom_template/debug="${template}"\napplication/modify_resources=false\n`,
    );
    const program = join(`${project} ${platform}`, fileName);
    mkdirSync(join(program, ".."));
    await execa(godot, ["--headless", "--path", project, "--export-debug", "Game", program], { env });
    return program;
  }

  /** Returns the game for Linux and the game for Windows. */
  async function exportGames(project: string): Promise<Game[]> {
    const linuxGame = await exportGame(project, "Linux", (await findExportTemplates()).debug, "game.x86_64");
    const windowsGame = await exportGame(project, "Windows Desktop", await getWindowsTemplate(), "game.exe");
    return [(args) => execa(linuxGame, args, { env }), (args) => runWithWine(windowsGame, args)];
  }
  const games = await exportGames(addonProject);
  const baselineGames = await exportGames(baselineProject);

  const startUps = await measureGames([...games, ...baselineGames], START_UP_RUN_COUNT, GAME_ARGS);
  const caseResults = await measureGames(games, RUN_COUNT, [...GAME_ARGS, "--", "--cases"]);
  const [linuxResults, windowsResults] = caseResults.map((results, index): Results => {
    const [total, baseline] = [startUps[index], startUps[games.length + index]];
    return {
      "start-up (engine only)": baseline["start-up"],
      "start-up, added": total["start-up"] - baseline["start-up"],
      "start-up, added (CPU time)": total.cpu - baseline.cpu,
      ...results,
    };
  });
  const rows = Object.keys(linuxResults).map((name) => {
    const [linux, windows] = [linuxResults[name], windowsResults[name]];
    const isMet = name.startsWith("start-up") ? windows < MAX_START_UP_MS : windows / linux <= MAX_RATIO;
    return {
      name,
      "Linux ms": Number(linux.toFixed(3)),
      "Windows ms": Number(windows.toFixed(3)),
      ratio: Number((windows / linux).toFixed(2)),
      ...(name.endsWith(")") ? {} : { isMet }),
    };
  });
  console.table(rows);
  console.log(`Targets: under ${MAX_START_UP_MS} ms added to start-up; the other cases within ${MAX_RATIO}x of Linux.`);
  console.log("The cases with a remark in parentheses have no target.");
  return rows.some(({ isMet }) => isMet === false) ? 1 : 0;
});
