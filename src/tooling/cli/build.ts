// godotecs build
import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import { type BuildOptions, type BuildResult, type Plugin, build, context } from "esbuild";
import { EcsError } from "../../core/errors.ts";
import type { Explanation } from "../explanation.ts";
import { explainFile } from "../explain-file.ts";
import { createGameBundleOptions } from "../game-bundle.ts";
import { validateAddonVersion, ignoreNodeModules } from "./addon.ts";
import { FileWatcher } from "./file-watcher.ts";
import { hasContent, includesFile, replaceFile } from "./files.ts";
import { ENTRY_SETTING, type Project } from "./project.ts";
import { type BuildReport, convertError, convertEsbuildMessage } from "./report.ts";

export interface BuildSettings {
  readonly explain?: boolean;
  /** Reports what a build would do, and writes nothing. */
  readonly dryRun?: boolean;
}

type ReportListener = (report: BuildReport, inputs: string[]) => void;

export async function buildGame(project: Project, settings: BuildSettings = {}): Promise<BuildReport> {
  let report: BuildReport | undefined;
  await build(createEsbuildOptions(project, settings, (result) => (report = result))).catch((error: unknown) => {
    if (!report) throw error;
  });
  return report!;
}

export interface Watcher {
  rebuild(): void;
  stop(): Promise<void>;
}

/** Builds now and after every change. */
export async function watchGame(project: Project, settings: BuildSettings, onReport: ReportListener): Promise<Watcher> {
  // esbuild's polling detects every change, but in a large game takes seconds. Edits to known inputs are detected at
  // once.
  const files = new FileWatcher(() => queueRebuild());
  const builder = await context(
    createEsbuildOptions(project, settings, (report, inputs) => {
      if (report.ok) files.setFiles(inputs);
      onReport(report, inputs);
    }),
  );
  // A build that is under way may have read the files before they changed, so each request gets a build after it.
  let queue: Promise<unknown> = builder.watch();
  const queueRebuild = (): void => void (queue = queue.then(() => builder.rebuild()).catch(ignoreBuildFailure));
  await queue;
  return { rebuild: queueRebuild, stop: () => (files.close(), queue.then(() => builder.dispose())) };
}

/** Its errors have been reported already. */
function ignoreBuildFailure(error: unknown): void {
  if (!(error instanceof Error && "errors" in error)) throw error;
}

function createEsbuildOptions(project: Project, settings: BuildSettings, onReport: ReportListener): BuildOptions {
  const { entry, bundle } = project;
  validateAddonVersion(project);
  if (!existsSync(entry)) {
    throw new EcsError(
      "E155",
      `The game's main file, ${project.toResourcePath(entry)}, is missing. ` +
        `Run "godotecs init" to create one, or name yours in the project setting ${ENTRY_SETTING}.`,
    );
  }
  if (!settings.dryRun) ignoreNodeModules(project);
  // The compiler embeds file names relative to the working directory, and the bundle must not depend on it.
  process.chdir(project.directory);
  const options = createGameBundleOptions({ entry, outfile: bundle });
  const reportPlugin: Plugin = {
    name: "report",
    setup({ onStart, onEnd }) {
      let start = 0;
      onStart(() => void (start = performance.now()));
      onEnd((result) => {
        const inputs = Object.keys(result.metafile?.inputs ?? {})
          .map((name) => project.resolvePath(name))
          .filter(existsSync);
        const report = { ...writeOutput(project, settings, result, inputs), ms: Math.round(performance.now() - start) };
        onReport(
          settings.explain && report.ok ? { ...report, explain: explainInputs(project, inputs) } : report,
          inputs,
        );
      });
    },
  };
  return {
    ...options,
    absWorkingDir: project.directory,
    write: false,
    metafile: true,
    plugins: [...options.plugins!, reportPlugin],
  };
}

function explainInputs(project: Project, inputs: string[]): Explanation[] {
  const sources = inputs.filter((path) => /\.[cm]?[jt]sx?$/.test(path)).sort();
  return sources.flatMap((path) =>
    explainFile(readFileSync(path, "utf8"), path).map((explanation) => ({
      ...explanation,
      file: project.toResourcePath(path),
    })),
  );
}

function writeOutput(
  project: Project,
  settings: BuildSettings,
  result: BuildResult,
  inputs: string[],
): Omit<BuildReport, "ms"> {
  const errors = result.errors.map((message) => convertEsbuildMessage(message, project, "E156"));
  const warnings = result.warnings.map((message) => convertEsbuildMessage(message, project, ""));
  const report = { ok: false, bundle: project.toResourcePath(project.bundle), changed: false, errors, warnings };
  if (errors.length > 0) return report;
  try {
    if (includesFile(inputs, project.bundle)) {
      throw new EcsError(
        "E154",
        `The bundle would replace ${report.bundle}, which the game imports. Rename one of them.`,
      );
    }
    // The bundle goes last, so that its source map is already written when a reader detects the change.
    const isBundle = ({ path }: { path: string }): number => Number(relative(path, project.bundle) === "");
    const stale = result.outputFiles!.filter(({ path, contents }) => !hasContent(path, contents));
    stale.sort((a, b) => isBundle(a) - isBundle(b));
    if (!settings.dryRun) for (const { path, contents } of stale) replaceFile(path, contents);
    return { ...report, ok: true, changed: stale.some(isBundle) };
  } catch (error) {
    return { ...report, errors: [convertError(error)] };
  }
}
