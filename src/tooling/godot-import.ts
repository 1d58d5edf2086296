import type { Plugin } from "esbuild";

// esbuild imports a CommonJS module by copying its keys, and the lazy `godot` module has none. esbuild preserves the
// prototype, so a proxy there resolves each name once and caches it as an own property.
const LAZY_IMPORT = `
const godot = require("godot");
module.exports = Object.create(new Proxy({}, {
  get(_, name, importer) {
    if (name === "__esModule") return true;
    if (name === "then") return undefined;
    return Object.defineProperty(importer, name, { value: godot[name] })[name];
  },
}));`;

/** Marks `godot` as external, and makes named imports from it work on the host and on GodotJS. */
export function createGodotImportPlugin(): Plugin {
  return {
    name: "godot-import",
    setup(build) {
      build.onResolve({ filter: /^godot$/ }, ({ path, namespace }) =>
        namespace === "godot-import" ? { path, external: true } : { path, namespace: "godot-import" },
      );
      build.onLoad({ filter: /^/, namespace: "godot-import" }, () => ({ contents: LAZY_IMPORT }));
    },
  };
}
