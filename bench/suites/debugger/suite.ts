import { formatCount } from "../../cases.ts";
import type { Suite } from "../../harness/types.ts";

const PAGES: [string, object][] = [
  ["Entities", { page: "entities", subject: String(2 ** 24) }],
  ["a search by value", { page: "entities", search: "LocalTransform.pos.x > 0.5" }],
  ["Systems", { page: "systems" }],
];
const [CLOSED, NONE] = ["GodotECS, tab closed", "No debugger"];
const openContenders = PAGES.map(([name, view]) => ({
  name: `GodotECS, open on ${name}`,
  file: "editor.ts",
  params: { view },
}));
const SIZES = [100_000, 1_000_000].map((count) => ({
  name: formatCount(count),
  params: { count, root: new URL("../../..", import.meta.url).href },
}));

export interface DebuggerParams {
  count: number;
  /** The URL of the checkout. */
  root: string;
  /** The state of the open tab. */
  view?: object;
  detached?: boolean;
}

export default {
  title: "The debugger",
  description:
    "A frame of a headless game that moves and draws its entities as fast as it can, on Godot's debugger connection. A mock of the editor requests reports as the tab does. The figure is the mean, so it has the snapshots for stepping back in it.",
  order: 40,
  unit: "µs per frame",
  cases: SIZES,
  contenders: [
    { name: NONE, file: "editor.ts", params: { detached: true } },
    { name: CLOSED, file: "editor.ts" },
    ...openContenders,
  ],
  targets: [
    { subject: CLOSED, baseline: NONE, maximum: 1.02, cases: [SIZES[0].name] },
    ...openContenders.map(({ name }) => ({ subject: name, baseline: CLOSED, maximum: 1.05, cases: [SIZES[0].name] })),
  ],
  check({ entities, reports }, { count, view }) {
    if (entities !== count) throw new Error(`The game had ${entities} entities.`);
    if (reports > 0 !== (view !== undefined)) throw new Error(`The game sent ${reports} reports.`);
  },
} satisfies Suite<DebuggerParams, { entities: number; reports: number }>;
