import { createUnplugin } from "unplugin";
import { transformModule } from "./transform.ts";

/** Runs before TypeScript is stripped, so that errors report the original line numbers. */
export const plugin = createUnplugin<undefined, false>(() => ({
  name: "godotecs",
  enforce: "pre",
  transform: {
    filter: { id: /^[^\0]*\.[cm]?[jt]sx?(\?.*)?$/ },
    handler: (text, id) => transformModule(text, id.replace(/\?.*/, "")),
  },
}));
