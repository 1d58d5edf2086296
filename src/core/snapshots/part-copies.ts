import type { ComponentType } from "../schema/component-type.ts";
import type { CopyOptions, Feature, WorldPart } from "../world/feature.ts";
import type { PartList } from "../world/part-list.ts";

interface PartCopy {
  readonly feature: Feature;
  /** The part that was copied. */
  source: WorldPart;
  copy: unknown;
  /** The result of `prepareRestore`, until it is restored. */
  prepared: unknown;
}

/** A copy of each part of a world. It is overwritten in place, so that a reused snapshot allocates nothing. */
export class PartCopies {
  isComplete = false;
  private readonly copies: PartCopy[] = [];

  copyFrom({ copyable }: PartList, options: CopyOptions): void {
    const { copies } = this;
    let count = 0;
    for (const { feature, part } of copyable) {
      if (count < copies.length && copies[count].feature !== feature) this.free(count);
      if (count === copies.length) {
        copies.push({ feature, source: part, copy: part.copyState!(undefined, options), prepared: undefined });
      } else {
        copies[count].copy = part.copyState!(copies[count].copy, options);
        copies[count].source = part;
      }
      count++;
      // Set after `copyState`: if the first part throws, the previous contents are intact.
      this.isComplete = false;
    }
    if (count < copies.length) this.free(count);
    this.isComplete = true;
  }

  /** May throw. It creates the parts that the world lacks, and changes no contents. */
  prepareRestore(parts: PartList, options: CopyOptions): void {
    for (let index = 0; index < this.copies.length; index++) {
      const entry = this.copies[index];
      const sameIndexEntry = parts.copyable[index];
      const part = sameIndexEntry?.feature === entry.feature ? sameIndexEntry.part : parts.get(entry.feature);
      entry.prepared = part.prepareRestore?.(entry.copy, options) ?? entry.copy;
    }
  }

  restore(parts: PartList): void {
    const { copies } = this;
    let index = 0;
    // Both lists have the same order, and `parts.copyable` is a superset of `copies`.
    for (const { feature, part } of parts.copyable) {
      if (index < copies.length && copies[index].feature === feature) {
        part.restoreState!(copies[index].prepared);
        copies[index++].prepared = undefined;
      } else part.clearContents?.();
    }
    parts.loadPendingImages();
  }

  getByteLength(): number {
    return this.copies.reduce((sum, { source, copy }) => sum + (source.getByteLength?.(copy) ?? 0), 0);
  }

  findRetiredType(): ComponentType | undefined {
    for (const { source, copy } of this.copies) {
      const type = source.findRetiredType?.(copy);
      if (type) return type;
    }
    return undefined;
  }

  free(firstIndex = 0): void {
    for (const { source, copy } of this.copies.splice(firstIndex)) source.freeCopy?.(copy);
  }
}
