import { Prefab } from "../../core/schema/core-components.ts";
import type { Vec2, Vec3 } from "../../core/schema/types.ts";
import type { DynamicBuffer } from "../../core/storage/buffers.ts";
import type { World } from "../../core/world/world.ts";
import { validateInt, validateFiniteNumber } from "../../interop/arguments.ts";
import { isFinitePoint, validatePoint } from "../../interop/points.ts";
import { AudioEvent } from "./components.ts";

/** The number of voices, which is the maximum number of sounds that one flush plays. */
export const MAX_VOICES = 32;
/** The capacity of an `AudioQueue`. When it is full, a sound replaces the quietest one only if it is louder. */
export const MAX_PENDING = 1024;

/** One queued sound. */
export interface Sound {
  readonly bankId: number;
  readonly pos: Vec3;
  readonly volume: number;
}

/** The receiver of flushed sounds. `pos` is reused after `play` returns. */
export interface AudioSink {
  /** Plays the sound registered as `bankId`. */
  play(bankId: number, pos: Readonly<Vec3>, volume: number): void;
  /** The number of sounds played so far. */
  readonly played: number;
}

/** A sink that only counts sounds, for servers and tests. */
export class NullAudioSink implements AudioSink {
  played = 0;

  play(): void {
    this.played++;
  }
}

/** Returns a new array of the `cap` loudest `events`, loudest first. */
export function clusterCap<S extends Pick<Sound, "volume">>(events: Iterable<S>, cap: number): S[] {
  return [...events].sort((a, b) => b.volume - a.volume).slice(0, Math.max(0, cap));
}

/** A queued sound. `sequence` is its insertion order. */
class SoundSlot {
  bankId = 0;
  readonly pos = { x: 0.5, y: 0.5, z: 0.5 };
  volume = 0.5;
  sequence = 0;
}

/** The quieter sound has lower priority; at equal volume, the later one. */
function hasLowerPriority(a: SoundSlot, b: SoundSlot): boolean {
  return a.volume < b.volume || (a.volume === b.volume && a.sequence > b.sequence);
}

/** A bounded queue of sounds to play, prioritized by volume. */
export class AudioQueue {
  /** In insertion order until the queue is full, and from then on a min-heap by priority. */
  private readonly slots: SoundSlot[] = [];
  /** The sounds of the current flush. They are separate from `slots`, so that a sink can queue more. */
  private readonly playing = Array.from({ length: MAX_VOICES }, () => new SoundSlot());
  private count = 0;
  private nextSequence = 0;
  private isFlushing = false;

  /** The number of queued sounds. */
  get pending(): number {
    return this.count;
  }

  /** Queues a sound. Returns false if the queue is full and `volume` does not exceed its quietest sound. */
  push(bankId: number, pos: Vec2 | Vec3, volume: number): boolean {
    validateInt(bankId, '"id"');
    return this.enqueueSound(bankId, validatePoint(pos, '"pos"'), validateFiniteNumber(volume, '"volume"'));
  }

  /**
   * Moves the `AudioEvent` buffers into the queue, except those of prefabs, which instances copy. Returns the number of
   * events skipped for a non-finite value.
   */
  drain(world: World): number {
    const nonEmptyBuffers = world.state.buffers.getNonEmptyBuffers(AudioEvent.type) as Set<DynamicBuffer<Sound>>;
    let rejectedCount = 0;
    if (nonEmptyBuffers.size === 0) return rejectedCount;
    for (const buffer of nonEmptyBuffers) {
      if (world.has(buffer.entity, Prefab)) continue;
      for (let index = 0; index < buffer.length; index++) {
        const { bankId, pos, volume } = buffer.at(index);
        if (isFinitePoint(pos) && Number.isFinite(volume)) this.enqueueSound(bankId, pos, volume);
        else rejectedCount++;
      }
      buffer.clear();
      nonEmptyBuffers.delete(buffer);
    }
    return rejectedCount;
  }

  /** Plays up to `MAX_VOICES` of the loudest sounds on `sink`, and clears the queue. Returns the number played. */
  flush(sink: AudioSink): number {
    if (this.isFlushing) return 0;
    const { slots, playing } = this;
    const playedCount = Math.min(this.count, MAX_VOICES);
    if (this.count > MAX_VOICES) this.selectLoudest();
    for (let index = 0; index < playedCount; index++) {
      const spare = playing[index];
      playing[index] = slots[index];
      slots[index] = spare;
    }
    this.clear();
    this.isFlushing = true;
    try {
      for (let index = 0; index < playedCount; index++) {
        sink.play(playing[index].bankId, playing[index].pos, playing[index].volume);
      }
    } finally {
      this.isFlushing = false;
    }
    return playedCount;
  }

  /** Discards the queued sounds. */
  clear(): void {
    this.count = this.nextSequence = 0;
  }

  private enqueueSound(bankId: number, pos: Vec3, volume: number): boolean {
    const wasFull = this.count === MAX_PENDING;
    if (wasFull && volume <= this.slots[0].volume) return false;
    const slot = wasFull ? this.slots[0] : (this.slots[this.count++] ??= new SoundSlot());
    slot.bankId = bankId;
    slot.pos.x = pos.x;
    slot.pos.y = pos.y;
    slot.pos.z = pos.z;
    slot.volume = volume;
    slot.sequence = this.nextSequence++;
    if (wasFull) this.siftDown(0, MAX_PENDING);
    else if (this.count === MAX_PENDING) this.buildHeap(MAX_PENDING);
    return true;
  }

  /** Moves the loudest sounds to the first `MAX_VOICES` slots. */
  private selectLoudest(): void {
    this.buildHeap(MAX_VOICES);
    for (let index = MAX_VOICES; index < this.count; index++) {
      if (!hasLowerPriority(this.slots[0], this.slots[index])) continue;
      this.swapSlots(0, index);
      this.siftDown(0, MAX_VOICES);
    }
  }

  private buildHeap(size: number): void {
    for (let index = (size >> 1) - 1; index >= 0; index--) this.siftDown(index, size);
  }

  private siftDown(startIndex: number, size: number): void {
    const { slots } = this;
    for (let parent = startIndex, child; (child = parent * 2 + 1) < size; parent = child) {
      if (child + 1 < size && hasLowerPriority(slots[child + 1], slots[child])) child++;
      if (!hasLowerPriority(slots[child], slots[parent])) return;
      this.swapSlots(parent, child);
    }
  }

  private swapSlots(a: number, b: number): void {
    const slot = this.slots[a];
    this.slots[a] = this.slots[b];
    this.slots[b] = slot;
  }
}
