import { strToU8 } from "fflate";
import { createArgumentError } from "../core/errors.ts";
import { notifyReplacement, discardSystemCommands } from "../core/snapshots/replace.ts";
import { ArenaReservation } from "../core/storage/arena-reservation.ts";
import { World } from "../core/world/world.ts";
import { type LaneStorage, captureWorld } from "./capture.ts";
import { validateFilePath, isJsonPath, readFile, replaceFile } from "./files.ts";
import { writeBinary } from "./format/binary-writer.ts";
import { writeJson } from "./format/json-writer.ts";
import { type Save, withCorruptSaveErrors, readSave } from "./format/read.ts";
import type { WorldImage } from "./image.ts";
import { prepareWorldLoad } from "./install.ts";
import { Migration } from "./migrate.ts";
import { validateResources } from "./resources.ts";
import { validateHandles, validateHierarchy, validateParts, validateSize } from "./validate.ts";

/** Serializes `world` in the binary format. */
export function saveWorld(world: World): Uint8Array {
  return writeBinary(captureValidatedImage(world, "saveWorld", "in chunks"));
}

/** Serializes `world` as JSON text, with one line per entity. */
export function saveWorldJson(world: World): string {
  return writeJson(captureValidatedImage(world, "saveWorldJson", "copied"));
}

/**
 * Loads a binary or JSON save into a new world, or replaces the contents of `into`, which retains its systems, queries
 * and observers. A rejected save changes nothing.
 */
export function loadWorld(save: Save, into?: World): World {
  if (into !== undefined) validateWorld(into, "loadWorld").scheduler.validateIdle("loadWorld");
  const migration = new Migration("file");
  const image = readValidatedImage(save, migration);
  const world = into ?? new World({ name: image.name });
  const reservation = new ArenaReservation();
  let commit;
  try {
    commit = withCorruptSaveErrors(() => prepareWorldLoad(world.state, image, reservation));
  } catch (error) {
    if (!into) world.dispose();
    throw error;
  } finally {
    reservation.releaseAll();
  }
  discardSystemCommands(world);
  world.state.generation++;
  world.state.loadCount++;
  world.state.restoredFrom = undefined;
  commit();
  world.state.handleTags.deserialize(world.state.entities, image.handleTags);
  migration.retention.reportWarnings();
  notifyReplacement(world.state, "load");
  return world;
}

/** Serializes `world` as JSON if `path` ends in `.json`, and in the binary format otherwise. */
export function serializeForPath(world: World, path: string): Uint8Array {
  return isJsonPath(validateFilePath(path)) ? strToU8(saveWorldJson(world)) : saveWorld(world);
}

/**
 * Saves `world` to `path` atomically, so that the file is always a complete save. A `.json` path selects the JSON
 * format.
 */
export function saveWorldFile(world: World, path: string): void {
  replaceFile(path, serializeForPath(world, path));
}

/** Like `loadWorld`, but reads the save from the file at `path`. */
export function loadWorldFile(path: string, into?: World): World {
  return loadWorld(readFile(validateFilePath(path)), into);
}

function validateWorld(world: World, method: string): World {
  if (world instanceof World) return world;
  throw createArgumentError(method, "world", "a World", world);
}

function captureValidatedImage(world: World, method: string, laneStorage: LaneStorage): WorldImage {
  validateWorld(world, method);
  const image = captureWorld(world.state, laneStorage);
  validateSize(image);
  validateResources(image);
  return image;
}

function readValidatedImage(save: Save, migration: Migration): WorldImage {
  const stored = readSave(save);
  validateSize(stored);
  const slotStates = validateHandles(stored);
  validateParts(stored, slotStates);
  const image = { ...stored, ...migration.migrateContents(stored) };
  validateHierarchy(image, slotStates);
  validateResources(image);
  return image;
}
