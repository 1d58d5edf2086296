// Jobs require a build step. This script writes epidemic.bundle.js, which Node runs.
import { join } from "node:path";
import { build } from "esbuild";
import { godotecs } from "godotecs/esbuild";

await build({
  entryPoints: [join(import.meta.dirname, "main.ts")],
  outfile: join(import.meta.dirname, "epidemic.bundle.js"),
  bundle: true,
  format: "esm",
  platform: "node",
  external: ["godotecs"],
  plugins: [godotecs()],
});
