import { compareStrings } from "../../schema/stored-fields.ts";
import type { Hasher } from "../../storage/hash.ts";
import type { WorldPart } from "../feature.ts";
import { hashData } from "./value-hash.ts";

/** A feature's name, and the JSON that its part's `captureImage` returned. */
export type PartImage = readonly [feature: string, image: unknown];

/** The loaded images of parts that this world has not created yet. They are kept, and saved again, until it does. */
export class PendingImages implements WorldPart<readonly PartImage[]> {
  /** Replaced and never mutated, so that snapshots can share it. */
  images: readonly PartImage[] = [];

  clearContents(): void {
    this.images = [];
  }

  copyState(): readonly PartImage[] {
    return this.images;
  }

  restoreState(copy: readonly PartImage[]): void {
    this.images = copy;
  }

  updateHash(hasher: Hasher): void {
    for (const entry of sortImages(this.images)) hashData(hasher, entry);
  }
}

export function sortImages(images: readonly PartImage[]): PartImage[] {
  return [...images].sort(([a], [b]) => compareStrings(a, b));
}
