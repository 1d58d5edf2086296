import { join, resolve } from "node:path";

/** The root of the checkout, which is also the Godot project. */
export const ROOT = resolve(import.meta.dirname, "../..");

/** Locks and other working files of this checkout. Godot and git both ignore it. */
export const WORK_DIRECTORY = join(ROOT, ".cache");
