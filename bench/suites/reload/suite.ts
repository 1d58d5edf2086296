import type { Suite } from "../../harness/types.ts";

const [SUBJECT, BUDGET] = ["GodotECS", "Three of esbuild's rebuilds and a frame"];
const root = new URL("../../..", import.meta.url).href;

export interface ReloadParams {
  /** The URL of the checkout. */
  root: string;
  modules: number;
}

export default {
  title: "Hot reload",
  description:
    "From writing a file until its changed system has run in a headless game of 100,000 entities at 60 frames a second, with `godotecs build --watch` beside it. Each module has a component, a job and a system. esbuild rebuilds the same files with no plugin and writes the bundle.",
  order: 41,
  unit: "ms",
  cases: [5, 50].map((modules) => ({ name: `${modules} modules`, params: { modules, root }, items: 1 })),
  contenders: [
    { name: SUBJECT, file: "reload.ts", entry: "reload" },
    { name: "esbuild's rebuild", file: "reload.ts", entry: "rebuild" },
    { name: BUDGET, file: "reload.ts", entry: "budget" },
  ],
  targets: [{ subject: SUBJECT, baseline: BUDGET, maximum: 1 }],
  check({ written, seen }) {
    if (written === 0 || seen !== written) throw new Error(`Version ${written} was written, and ${seen} seen.`);
  },
} satisfies Suite<ReloadParams, { written: number; seen: number }>;
