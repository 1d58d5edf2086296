import type { ComponentType } from "../../core/schema/component-type.ts";
import { event } from "../../core/schema/define.ts";
import { type Entity, NULL_ENTITY, isHandle } from "../../core/schema/entity.ts";
import { field } from "../../core/schema/field.ts";
import type { ValuesOf } from "../../core/schema/types.ts";
import { watchReplacement } from "../../core/snapshots/replace.ts";
import { MAX_PENDING_EVENTS } from "../../core/world/parts/events.ts";
import type { World } from "../../core/world/world.ts";
import { validateFiniteNumber, createTypeError } from "../../interop/arguments.ts";
import { EntityDied } from "../lifetime/components.ts";

/** The capacity of the death queue and of the hit queue. Beyond it the oldest entry is dropped and counted. */
export const MAX_PENDING_PER_QUEUE = 4096;

/** Emitted as the signal `hit_player`. Systems and jobs send it. */
export const PlayerHit = event("PlayerHit", { damage: field.f32() });

/** The receiver of `SignalQueues.emitPending`. */
export interface SignalTarget {
  death(entity: Entity): void;
  hit(damage: number): void;
  event(type: ComponentType, values: unknown): void;
}

/** Stores the latest `MAX_PENDING_PER_QUEUE` numbers. */
class RingBuffer {
  length = 0;
  droppedCount = 0;
  private readonly values = new Float64Array(MAX_PENDING_PER_QUEUE);
  private head = 0;

  push(value: number): void {
    this.values[(this.head + this.length) % MAX_PENDING_PER_QUEUE] = value;
    if (this.length < MAX_PENDING_PER_QUEUE) return void this.length++;
    this.head = (this.head + 1) % MAX_PENDING_PER_QUEUE;
    this.droppedCount++;
  }

  toArray(): number[] {
    const items: number[] = [];
    for (let index = 0; index < this.length; index++) {
      items.push(this.values[(this.head + index) % MAX_PENDING_PER_QUEUE]);
    }
    return items;
  }

  drain(): number[] {
    const items = this.toArray();
    this.length = 0;
    return items;
  }
}

/** Queues one world's deaths, hits and events until they are emitted as signals. */
export class SignalQueues {
  private readonly deaths = new RingBuffer();
  private readonly hits = new RingBuffer();
  private readonly deathHistory = new RingBuffer();
  private readonly hitHistory = new RingBuffer();
  private readonly events: [type: ComponentType, values: unknown][] = [];
  private readonly world: World;
  private readonly subscribedEvents: ReadonlySet<string>;
  private readonly unsubscribe: () => void;
  private generation: number;
  private isEmitting = false;
  private isClosed = false;

  /** `subscribedEvents` contains the names of the events to queue, and may grow later. */
  constructor(world: World, subscribedEvents: ReadonlySet<string> = new Set()) {
    this.world = world;
    this.subscribedEvents = subscribedEvents;
    world.state.events.listeners = [...world.state.events.listeners, this.onEvent];
    this.generation = world.state.generation;
    this.unsubscribe = watchReplacement(world, () => this.dropIfReplaced());
  }

  /** The number of queued deaths. */
  get pendingDeaths(): number {
    return this.deaths.length;
  }

  /** The number of queued hits. */
  get pendingHits(): number {
    return this.hits.length;
  }

  /** The number of deaths dropped from a full queue. */
  get droppedDeaths(): number {
    return this.deaths.droppedCount;
  }

  /** The number of hits dropped from a full queue. */
  get droppedHits(): number {
    return this.hits.droppedCount;
  }

  /** The latest `MAX_PENDING_PER_QUEUE` emitted deaths, oldest first. */
  get emittedDeaths(): Entity[] {
    return this.deathHistory.toArray();
  }

  /** The damage of the latest `MAX_PENDING_PER_QUEUE` emitted hits, oldest first. */
  get emittedHits(): number[] {
    return this.hitHistory.toArray();
  }

  /** Queues a death for the next `emitPending`. */
  enqueueDeath(entity: Entity): void {
    if (!isHandle(entity)) throw createTypeError('"entity"', entity, "a handle");
    if (entity !== NULL_ENTITY) this.deaths.push(entity);
  }

  /** Queues a hit for the next `emitPending`. */
  enqueueHit(damage: number): void {
    this.hits.push(validateFiniteNumber(damage, '"damage"'));
  }

  /** Queues the events that were sent to the world before this object was created. */
  enqueueExistingEvents(): void {
    for (const [type, { events }] of this.world.state.events.channels) {
      for (const values of events) this.onEvent(type, values);
    }
  }

  /**
   * Emits the deaths, the hits, then the events, and returns their count. Entries that a handler queues are deferred to
   * the next call.
   */
  emitPending(target: SignalTarget): number {
    if (this.isEmitting || this.deaths.length + this.hits.length + this.events.length === 0) return 0;
    const [deaths, hits, events] = [this.deaths.drain(), this.hits.drain(), this.events.splice(0)];
    const { generation } = this;
    // A handler may load or restore, after which the remaining handles refer to other entities.
    const isCurrent = (): boolean => !this.isClosed && generation === this.world.state.generation;
    let emittedCount = 0;
    const emitAll = <T>(items: readonly T[], emit: (item: T) => void): void => {
      for (let index = 0; index < items.length && isCurrent(); index++, emittedCount++) emit(items[index]);
    };
    this.isEmitting = true;
    try {
      emitAll(deaths, (entity) => {
        this.deathHistory.push(entity);
        target.death(entity);
      });
      emitAll(hits, (damage) => {
        this.hitHistory.push(damage);
        target.hit(damage);
      });
      emitAll(events, ([type, values]) => target.event(type, values));
    } finally {
      this.isEmitting = false;
    }
    return emittedCount;
  }

  /** Unsubscribes from the world. Nothing more is emitted, even from an `emitPending` in progress. */
  close(): void {
    const { events } = this.world.state;
    events.listeners = events.listeners.filter((tap) => tap !== this.onEvent);
    this.unsubscribe();
    this.isClosed = true;
  }

  /** Discards the pending signals if a load or a restore has replaced the world's contents. */
  private dropIfReplaced(): void {
    if (this.generation === this.world.state.generation) return;
    this.generation = this.world.state.generation;
    this.deaths.length = this.hits.length = this.events.length = 0;
  }

  private readonly onEvent = (type: ComponentType, values: unknown): void => {
    this.dropIfReplaced();
    if (type === EntityDied.type) this.enqueueDeath((values as ValuesOf<typeof EntityDied>).entity);
    else if (type === PlayerHit.type) this.hits.push((values as ValuesOf<typeof PlayerHit>).damage);
    if (this.subscribedEvents.has(type.name) && this.events.length < MAX_PENDING_EVENTS)
      this.events.push([type, values]);
  };
}
