// Every world numbers its handles alike, which keeps simulations and checksums deterministic. So that a handle from one
// world is dead in every other, the version that GDScript sees is XORed with a tag for the world that created the entity.
import { MAX_VERSION, entityVersion } from "../schema/entity.ts";
import type { EntityTable } from "../storage/entity-table.ts";

/** The decoded version of a handle from another world. It is dead and, unlike the null handle, not a valid `Parent`. */
const FOREIGN_VERSION = MAX_VERSION - 1;
const NO_SLOTS = new Int32Array(0);

/** By ordinal. An ordinal has one owner at a time. */
const owners = new Map<number, HandleTags>();
let nextOrdinal = 0;

/** Reverses 31 bits, so that the tags of the first 2^n worlds differ above any version below 2^(31 - n). */
function convertToTag(ordinal: number): number {
  let tag = 0;
  for (let bit = 30; ordinal !== 0; bit--, ordinal >>>= 1) tag |= (ordinal & 1) << bit;
  return tag;
}

export class HandleTags {
  /** Set for the worlds that a running game drives. Any other world has the tag 0, and saves none. */
  isEnabled = false;

  /** For entities created in this world. It is allocated on first use, so that a game with one world has the tag 0. */
  private ordinal = -1;
  private tag = 0;
  /** By index: the version and the ordinal of each entity that was loaded from another world's save, or version 0. */
  private loadedVersions = NO_SLOTS;
  private loadedOrdinals = NO_SLOTS;

  encodeVersion(index: number, version: number): number {
    if (version === 0 || !this.isEnabled) return version;
    const isLoaded = index < this.loadedVersions.length && this.loadedVersions[index] === version;
    return version ^ (isLoaded ? convertToTag(this.loadedOrdinals[index]) : this.getTag());
  }

  /** The tag that `encodeVersion` applies to every nonzero version, or undefined if it depends on the entity. */
  findUniformTag(): number | undefined {
    if (!this.isEnabled) return 0;
    return this.ordinal >= 0 && this.loadedVersions.length === 0 ? this.tag : undefined;
  }

  decodeVersion(index: number, encoded: number): number {
    if (encoded <= 0 || !this.isEnabled) return encoded;
    const loaded = index >= 0 && index < this.loadedVersions.length ? this.loadedVersions[index] : 0;
    if (loaded !== 0 && encoded === this.encodeVersion(index, loaded)) return loaded;
    const version = encoded ^ this.getTag();
    return version === 0 || version === loaded || version > MAX_VERSION ? FOREIGN_VERSION : version;
  }

  /** For a save: this world's ordinal, then an ordinal and a length for each run of indices. Undefined if all are 0. */
  serialize(entities: EntityTable): number[] | undefined {
    if (!this.isEnabled) return undefined;
    this.getTag();
    const data = [this.ordinal];
    for (let index = 0; index < Math.min(this.loadedVersions.length, entities.slotCount); index++) {
      const isLoaded = this.loadedVersions[index] === entityVersion(entities.getHandle(index));
      const ordinal = isLoaded ? this.loadedOrdinals[index] : this.ordinal;
      if (data.length > 1 && data.at(-2) === ordinal) data[data.length - 1]++;
      else data.push(ordinal, 1);
    }
    return data.length === 1 && this.ordinal === 0 ? undefined : data;
  }

  /** After a load has filled `entities`. They keep their handles, unless another live world still uses these. */
  deserialize(entities: EntityTable, data: readonly number[] = [0]): void {
    if (!this.isEnabled) return;
    const [savedOrdinal] = data;
    if (this.ordinal < 0 && savedOrdinal >= nextOrdinal) this.setOrdinal(this.claimOrdinal(savedOrdinal));
    this.loadedVersions = this.loadedOrdinals = NO_SLOTS;
    if (data.length === 1 && savedOrdinal === this.ordinal) return;

    const claimed = new Map<number, number>();
    this.loadedVersions = new Int32Array(entities.slotCount);
    this.loadedOrdinals = new Int32Array(entities.slotCount);
    for (let offset = 1, first = 0; first < entities.slotCount; offset += 2) {
      const ordinal = data[offset] ?? savedOrdinal;
      const end = Math.min(entities.slotCount, first + (data[offset + 1] ?? Infinity));
      if (!claimed.has(ordinal)) claimed.set(ordinal, this.claimOrdinal(ordinal));
      this.loadedOrdinals.fill(claimed.get(ordinal)!, first, end);
      first = end;
    }
    for (let index = 0; index < entities.slotCount; index++) {
      if (entities.getLocation(index) > 0) this.loadedVersions[index] = entityVersion(entities.getHandle(index));
    }
    // Handles from before the load must not reach the entities that are created after it.
    if (savedOrdinal !== this.ordinal) this.setOrdinal(this.claimOrdinal(nextOrdinal));
  }

  /** Lets another world that loads this one's save take over its handles. */
  release(): void {
    if (this.isEnabled) for (const [ordinal, owner] of owners) if (owner === this) owners.delete(ordinal);
  }

  private getTag(): number {
    if (this.ordinal < 0) this.setOrdinal(this.claimOrdinal(nextOrdinal));
    return this.tag;
  }

  private setOrdinal(ordinal: number): void {
    this.ordinal = ordinal;
    this.tag = convertToTag(ordinal);
  }

  /** Returns `preferred`, or an unused ordinal if another world owns that one. */
  private claimOrdinal(preferred: number): number {
    const ordinal = (owners.get(preferred) ?? this) === this ? preferred : nextOrdinal;
    owners.set(ordinal, this);
    nextOrdinal = Math.max(nextOrdinal, ordinal + 1);
    return ordinal;
  }
}
