import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

/** Lets vitest take a GDScript file named *_test.gd as a test file. */
export function createGDScriptTestPlugin(): Plugin {
  const register = JSON.stringify(fileURLToPath(new URL("register.ts", import.meta.url)));
  return {
    name: "gdscript-tests",
    enforce: "pre",
    load(id) {
      if (id.endsWith("_test.gd")) return `import { register } from ${register}; register(${JSON.stringify(id)});`;
    },
  };
}
