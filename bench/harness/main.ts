import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { createNpmCommand } from "../../scripts/setup/arguments.ts";
import { logProgress, runCommand, SetupError } from "../../scripts/setup/errors.ts";
import { ROOT } from "../../scripts/setup/paths.ts";
import { FULL, measureCase, QUICK } from "./measure.ts";
import { publishResults } from "./publish.ts";
import { formatPlainTable, createTables } from "./tables.ts";
import type { LoadedSuite, Measurement } from "./types.ts";

const command = createNpmCommand("run bench")
  .description("Runs the benchmarks beside their peers, and rewrites their results in the manual.")
  .argument("[suite...]", "suites by name, or by the start of it (default: all)")
  .option("--quick", "short rounds, for tuning; writes no docs")
  .option("--case <text...>", "only cases with this in their name; writes no docs")
  .option("--only <text...>", "only contenders with this in their name; writes no docs")
  .option("--list", "list the suites")
  .option("--suites <directory>", "where the suites are; writes no docs")
  .parse();
const flags = command.opts<{ quick?: boolean; case?: string[]; only?: string[]; list?: boolean; suites?: string }>();
const directory = resolve(ROOT, flags.suites ?? "bench/suites");

async function loadSuites(): Promise<LoadedSuite[]> {
  const names = readdirSync(directory).filter((name) => existsSync(join(directory, name, "suite.ts")));
  const loadSuite = async (name: string): Promise<LoadedSuite> => {
    const { default: suite } = await import(pathToFileURL(join(directory, name, "suite.ts")).href);
    return { unit: "ns per entity", order: 100, targets: [], ...suite, name, directory: join(directory, name) };
  };
  return (await Promise.all(names.map(loadSuite))).sort((a, b) => a.order - b.order);
}

function selectSuites(suites: LoadedSuite[]): LoadedSuite[] {
  const findSuites = (prefix: string): LoadedSuite[] => {
    const exact = suites.filter(({ name }) => name === prefix);
    const found = exact.length > 0 ? exact : suites.filter(({ name }) => name.startsWith(prefix));
    if (found.length > 0) return found;
    throw new SetupError(
      "E190",
      `No benchmark is named "${prefix}". Expected one of ${suites.map(({ name }) => name).join(", ")}.`,
    );
  };
  return command.args.length === 0 ? suites : [...new Set(command.args.flatMap(findSuites))];
}

function filterByName<T extends { name: string }>(items: T[], texts: string[] | undefined): T[] {
  return items.filter(({ name }) => !texts || texts.some((text) => name.toLowerCase().includes(text.toLowerCase())));
}

await runCommand(async () => {
  const allSuites = await loadSuites();
  if (flags.list)
    return console.log(formatPlainTable([["Suite", "Title"], ...allSuites.map(({ name, title }) => [name, title])]));
  const suites = selectSuites(allSuites)
    .map((suite) => ({
      ...suite,
      cases: filterByName(suite.cases, flags.case),
      contenders: filterByName(suite.contenders, flags.only),
    }))
    .filter(({ cases, contenders }) => cases.length > 0 && contenders.length > 0);
  if (suites.length === 0)
    throw new SetupError("E190", "--case and --only match no case and contender. Pass other names.");
  const isCompleteRun = !(flags.quick || flags.case || flags.only || flags.suites);

  let failureCount = 0;
  for (const suite of suites) {
    const results: Measurement[] = [];
    for (const testCase of suite.cases) {
      logProgress(`${suite.name}: ${testCase.name}`);
      results.push(...(await measureCase(suite, testCase, flags.quick ? QUICK : FULL)));
    }
    console.log(`\n${suite.title}\n\n${createTables(suite, results).map(formatPlainTable).join("\n\n")}\n`);
    const failed = results.filter(({ failure }) => failure);
    for (const { contender, testCase, failure } of failed)
      console.error(`FAILED ${contender}, ${testCase}: ${failure}`);
    failureCount += failed.length;
    if (isCompleteRun && failed.length === 0) await publishResults(suite, results, allSuites);
  }
  return Number(failureCount > 0);
});
