import { StagingBuffer } from "../../../core/schema/staging-buffer.ts";
import { getArchetypeAt } from "../../../core/storage/archetype.ts";
import { heap } from "../../../core/storage/arena.ts";
import { getLowestBit } from "../../../core/storage/bits.ts";
import { CHUNK_MASK, ROW_MASK } from "../../../core/storage/chunk-header.ts";
import { hasComponent } from "../../../core/world/access.ts";
import { setRecord } from "../../../core/world/mutate.ts";
import type { WorldState } from "../../../core/world/state.ts";
import { LocalTransform, PrevTransform } from "../../transform/components.ts";
import { BLOCK_SLOTS } from "../wire/protocol.ts";
import type { WireType } from "../wire/wire-type.ts";
import type { ClientBlock } from "./inbox.ts";

/** The lanes of `LocalTransform`, in order: position, rotation, scale. */
const LANE_COUNT = 8;
const ROTATION_LANE = 3;
const SCALE_LANE = 7;
const NULL_RESOLVER = { getEntity: () => 0 };

/** A ring buffer of recent transform samples for each slot of a block. */
class SampleBuffers {
  /** The slots that have samples. */
  activeSlots = 0;
  readonly ticks: Float64Array;
  readonly values: Float32Array;
  readonly heads = new Uint8Array(BLOCK_SLOTS);
  readonly counts = new Uint8Array(BLOCK_SLOTS);

  constructor(capacity: number) {
    this.ticks = new Float64Array(BLOCK_SLOTS * capacity);
    this.values = new Float32Array(BLOCK_SLOTS * capacity * LANE_COUNT);
  }
}

/** Interpolates remote entities between two received transforms, `delayTicks` behind the server. */
export class Interpolation {
  private readonly state: WorldState;
  private readonly delayTicks: number;
  private readonly capacity: number;
  private readonly reportError: (error: unknown) => void;
  private readonly buffers = new Map<ClientBlock, SampleBuffers>();
  private readonly staging = new StagingBuffer();
  /** The displayed server tick, as of the last fixed step (`clockTick`) and of the last frame (`renderTick`). */
  private clockTick = 0;
  private renderTick = 0;

  constructor(state: WorldState, delayTicks: number, reportError: (error: unknown) => void) {
    this.state = state;
    this.delayTicks = delayTicks;
    this.capacity = delayTicks + 4;
    this.reportError = reportError;
  }

  /** Advances by one tick, and corrects drift from `receivedTick` gradually to smooth out network jitter. */
  advanceClock(receivedTick: number | undefined): void {
    this.clockTick++;
    if (receivedTick === undefined) return;
    const drift = receivedTick - this.delayTicks - this.clockTick;
    if (Math.abs(drift) <= this.delayTicks + 3) this.clockTick += drift / 16;
    else this.renderTick = this.clockTick += drift;
  }

  /**
   * Buffers the new transforms of `slots`. `stoppedSlots` are no longer interpolated, such as those this client owns.
   */
  addSamples(block: ClientBlock, wireType: WireType, slots: number, stoppedSlots: number): void {
    let buffers = this.buffers.get(block);
    if (buffers) buffers.activeSlots &= ~stoppedSlots;
    if (slots === 0) return;
    this.state.completeJobsFor(LocalTransform.type, false);
    if (!buffers) this.buffers.set(block, (buffers = new SampleBuffers(this.capacity)));
    for (let remaining = slots; remaining !== 0; remaining &= remaining - 1) {
      const slot = getLowestBit(remaining);
      this.staging.rewind(0);
      const offset = wireType.stageSlot(block.columns[wireType.index]!, slot, this.staging, NULL_RESOLVER);
      const laneIndex = this.findLaneIndex(block.entities[slot]);
      if (laneIndex === 0 || this.delayTicks === 0) {
        this.setTransform(block.entities[slot], offset);
        continue;
      }
      // A stationary entity starts from its current transform at `renderTick`.
      if ((buffers.activeSlots & (1 << slot)) === 0) {
        buffers.activeSlots |= 1 << slot;
        buffers.counts[slot] = 0;
        this.pushSample(buffers, slot, Math.min(this.renderTick, block.tick - 1), heap.f32, laneIndex, this.stride);
      }
      this.pushSample(buffers, slot, block.tick, this.staging.views.f32, (offset + wireType.type.maskBytes) >> 2, 1);
    }
  }

  clearSlot(block: ClientBlock, slot: number): void {
    const buffers = this.buffers.get(block);
    if (buffers) buffers.activeSlots &= ~(1 << slot);
  }

  interpolateStep(): void {
    this.interpolateBlocks(0, false);
  }

  /**
   * `alpha` is the elapsed fraction of a fixed step. Skips entities with `PrevTransform`, which rendering interpolates.
   */
  interpolateFrame(alpha: number): void {
    this.interpolateBlocks(alpha, true);
  }

  private interpolateBlocks(alpha: number, isFrame: boolean): void {
    this.renderTick = Math.max(this.renderTick, this.clockTick + alpha);
    this.state.completeJobsFor(LocalTransform.type, true);
    for (const [block, buffers] of this.buffers) {
      for (let remaining = buffers.activeSlots; remaining !== 0; remaining &= remaining - 1) {
        const slot = getLowestBit(remaining);
        if (!isFrame || !hasComponent(this.state, block.entities[slot], PrevTransform.type))
          this.interpolateSlot(block, buffers, slot);
      }
    }
  }

  private interpolateSlot(block: ClientBlock, buffers: SampleBuffers, slot: number): void {
    const { capacity, renderTick } = this;
    const { ticks, values, heads, counts } = buffers;
    while (counts[slot] > 1 && ticks[slot * capacity + ((heads[slot] + 1) % capacity)] <= renderTick)
      this.dropOldestSample(buffers, slot);
    const laneIndex = this.findLaneIndex(block.entities[slot]);
    if (counts[slot] === 1 || laneIndex === 0) buffers.activeSlots &= ~(1 << slot);
    if (laneIndex === 0) return;
    const { stride } = this;
    const from = slot * capacity + heads[slot];
    const to = counts[slot] === 1 ? from : slot * capacity + ((heads[slot] + 1) % capacity);
    const weight = from === to ? 0 : Math.max(0, (renderTick - ticks[from]) / (ticks[to] - ticks[from]));
    if (weight === 0)
      for (let lane = 0; lane < LANE_COUNT; lane++)
        heap.f32[laneIndex + lane * stride] = values[from * LANE_COUNT + lane];
    else blendTransforms(values, from * LANE_COUNT, to * LANE_COUNT, weight, laneIndex, stride);
    this.state.markChanged(this.changeVersionAddress);
  }

  private pushSample(
    buffers: SampleBuffers,
    slot: number,
    tick: number,
    source: Float32Array,
    offset: number,
    stride: number,
  ): void {
    if (buffers.counts[slot] === this.capacity) this.dropOldestSample(buffers, slot);
    const sample = slot * this.capacity + ((buffers.heads[slot] + buffers.counts[slot]++) % this.capacity);
    buffers.ticks[sample] = tick;
    for (let lane = 0; lane < LANE_COUNT; lane++)
      buffers.values[sample * LANE_COUNT + lane] = source[offset + lane * stride];
  }

  private dropOldestSample(buffers: SampleBuffers, slot: number): void {
    buffers.heads[slot] = (buffers.heads[slot] + 1) % this.capacity;
    buffers.counts[slot]--;
  }

  private setTransform(entity: number, offset: number): void {
    try {
      if (this.state.entities.locate(entity) > 0)
        setRecord(this.state, entity, LocalTransform.type, this.staging, offset);
    } catch (error) {
      this.reportError(error);
    }
  }

  /** The lane stride and the change version address of the column that `findLaneIndex` last found. */
  private stride = 0;
  private changeVersionAddress = 0;

  /** Returns the index in `heap.f32` of the first transform lane of `entity`, or 0 if it has no transform. */
  private findLaneIndex(entity: number): number {
    const location = this.state.entities.locate(entity);
    const column = location > 0 ? getArchetypeAt(location).layout.findColumn(LocalTransform.type) : undefined;
    if (column === undefined) return 0;
    this.stride = getArchetypeAt(location).rowsPerChunk;
    this.changeVersionAddress = (location & CHUNK_MASK) + column.versionOffset;
    return (((location & CHUNK_MASK) + column.offset) >> 2) + (location & ROW_MASK);
  }
}

/** Interpolates position and scale linearly, and rotation by normalized lerp along the shortest arc. */
function blendTransforms(
  values: Float32Array,
  from: number,
  to: number,
  weight: number,
  laneIndex: number,
  stride: number,
): void {
  const { f32 } = heap;
  let dotProduct = 0;
  for (let lane = ROTATION_LANE; lane < SCALE_LANE; lane++) dotProduct += values[from + lane] * values[to + lane];
  let squaredLength = 0;
  for (let lane = 0; lane < LANE_COUNT; lane++) {
    const isRotation = lane >= ROTATION_LANE && lane < SCALE_LANE;
    const start = values[from + lane];
    const end = isRotation && dotProduct < 0 ? -values[to + lane] : values[to + lane];
    // Interpolating to or from NaN or an infinity would produce NaN.
    const isBlended = start !== end && Number.isFinite(end - start);
    const value = (f32[laneIndex + lane * stride] = isBlended ? start + (end - start) * weight : start);
    if (isRotation) squaredLength += value * value;
  }
  if (squaredLength === 1 || squaredLength === 0) return;
  for (let lane = ROTATION_LANE; lane < SCALE_LANE; lane++) f32[laneIndex + lane * stride] /= Math.sqrt(squaredLength);
}
