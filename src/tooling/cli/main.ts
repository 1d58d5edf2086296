#!/usr/bin/env node
// The godotecs command. It exits with 0 on success, 1 on an error in the project, and 2 on wrong usage.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Command, CommanderError } from "commander";
import { formatInstallCommand, VERSION } from "./addon.ts";
import { buildGame, watchGame } from "./build.ts";
import { diagnoseProject, hasPackage } from "./doctor.ts";
import { initProject } from "./init.ts";
import { Project } from "./project.ts";
import { type BuildReport, createFailureReport, printReport } from "./report.ts";

interface Options {
  project?: string;
  watch?: boolean;
  explain?: boolean;
  json?: boolean;
  exitWithStdin?: boolean;
}

const program = new Command("godotecs")
  .description("Sets up and builds a TypeScript game in a Godot project.")
  .version(VERSION)
  .showHelpAfterError("Run with --help to see the commands and options.")
  .exitOverride();

function finishBuild(report: BuildReport, { json }: Options): void {
  printReport(report, json);
  if (!report.ok) process.exitCode = 1;
}

function addCommand(
  name: string,
  description: string,
  run: (project: Project, options: Options) => Promise<void>,
): Command {
  return program
    .command(name)
    .description(description)
    .option("--project <directory>", "the Godot project; by default, the one that contains the working directory")
    .action(async (options: Options) => {
      try {
        await run(Project.find(options.project), options);
      } catch (error) {
        finishBuild(createFailureReport(error), options);
      }
    });
}

addCommand(
  "init",
  "install and enable the add-on, and start a TypeScript game; overwrites nothing",
  async (project) => {
    initProject(project, console.log);
    finishBuild(await buildGame(project), {});
    if (!hasPackage(project)) console.log(`For types and for builds from the editor, run ${formatInstallCommand()}`);
    console.log("Next, open the project in Godot's editor and press Play");
  },
);

addCommand("build", "build the game's bundle", async (project, options) => {
  if (!options.watch) return finishBuild(await buildGame(project, options), options);
  const stopEvents = [once(process, "SIGINT"), once(process, "SIGTERM")];
  const watcher = await watchGame(project, options, (report) => printReport(report, options.json));
  if (options.exitWithStdin) stopEvents.push(once(createInterface(process.stdin).on("line", watcher.rebuild), "close"));
  await Promise.race(stopEvents);
  await watcher.stop();
  if (options.exitWithStdin) process.stdin.destroy();
})
  .option("--watch", "build again after every change")
  .option("--explain", "report how each loop and job was compiled, and why")
  .option("--json", "print one line of JSON for each build")
  .option("--exit-with-stdin", "with --watch: build on each line of standard input, and stop when it closes");

addCommand("doctor", "check the project's configuration; changes nothing", async (project, { json }) => {
  const findings = await diagnoseProject(project);
  const ok = findings.every(({ level }) => level !== "fault");
  if (json) console.log(JSON.stringify({ ok, findings }));
  else for (const { level, text } of findings) console.log(level.padEnd(6) + text.replaceAll("\n", "\n        "));
  if (!ok) process.exitCode = 1;
}).option("--json", "print the findings as one line of JSON");

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : 2;
}
