import assert from "node:assert/strict";
import type { Suite } from "../../harness/types.ts";

const SUBJECT = "GodotECS, beyond the engine's own";

export default {
  title: "The idle add-on",
  description:
    "The main thread's processor time for one frame of headless Godot at 60 Hz: with the add-on running and no " +
    "entities, less that of a project without the add-on. One per cent of such a frame is 167 µs.",
  order: 22,
  unit: "µs per frame",
  cases: [{ name: "idle", params: {}, items: 1 }],
  contenders: [{ name: SUBJECT, file: "idle.gd" }],
  targets: [{ subject: SUBJECT, maximum: 167 }],
  check: (result) => assert.deepEqual(result, { ticked: true, compared: true }),
} satisfies Suite<object, unknown>;
