import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { godotecs } from "./src/tooling/vite.ts";
import { CountReporter } from "./test/support/count-reporter.ts";
import { createGDScriptTestPlugin } from "./test/support/godot/plugin.ts";
import tsconfig from "./tsconfig.json" with { type: "json" };

// The package's entry points are listed once, in tsconfig.json.
const alias = Object.entries(tsconfig.compilerOptions.paths)
  .filter(([name]) => name.startsWith("godotecs"))
  .map(([name, [path]]) => ({
    find: new RegExp(`^${name}$`),
    replacement: fileURLToPath(new URL(path, import.meta.url)),
  }));

export default defineConfig({
  plugins: [godotecs(), createGDScriptTestPlugin()],
  resolve: { alias },
  test: {
    include: ["test/**/*.test.ts", "test/**/*_test.gd"],
    exclude: ["**/fixtures/**", "test/platforms/**"],
    reporters: ["default", new CountReporter()],
    maxWorkers: "100%",
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
