import type { OnLoadArgs, Plugin, PluginBuild } from "esbuild";
import { readFile } from "./file-sharing.ts";
import { plugin } from "./plugin.ts";

/** The esbuild plugin that compiles jobs and loops. */
export function godotecs(): Plugin {
  const { name, setup } = plugin.esbuild();
  return {
    name,
    setup: (build) => setup({ ...build, onLoad: (options, load) => build.onLoad(options, memoizeLoader(load)) }),
  };
}

type Loader = Parameters<PluginBuild["onLoad"]>[1];

/** A rebuild reloads every file, and the output for a file depends only on its text. */
function memoizeLoader(load: Loader): Loader {
  const cache = new Map<string, { text: string; result: Awaited<ReturnType<Loader>> }>();
  return async (args: OnLoadArgs) => {
    const text = args.namespace === "file" ? readFile(args.path).toString() : undefined;
    const key = args.path + args.suffix;
    const cached = cache.get(key);
    if (cached && cached.text === text) return cached.result;
    const result = await load(args);
    // The file may have changed between the two reads.
    if (text !== undefined && text === readFile(args.path).toString()) cache.set(key, { text, result });
    return result;
  };
}
