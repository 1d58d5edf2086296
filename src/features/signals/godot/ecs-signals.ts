import { type GArray, Signal, push_warning } from "godot";
import { type ComponentType, getTypeOfKind } from "../../../core/schema/component-type.ts";
import { type Entity, entityIndex } from "../../../core/schema/entity.ts";
import type { EventType } from "../../../core/schema/types.ts";
import type { World } from "../../../core/world/world.ts";
import { asFloat, toGodot } from "../../../interop/godot/convert.ts";
import { variants } from "../../../runtime/godot/variants.ts";
import { getDefinitionByName } from "../../../interop/names.ts";
import { type EntityArgument, Bridge, toEntityHandle } from "../../../runtime/godot/bridge.ts";
import { type SignalTarget, MAX_PENDING_PER_QUEUE, SignalQueues } from "../signal-queues.ts";

/** The prefix prevents an event named "ready" from colliding with the node's own signal. */
const getSignalName = (type: ComponentType): string => `event:${type.name}`;

/** Emits the world's deaths, hits and events as Godot signals. */
export class EcsSignals extends Bridge {
  static readonly MAX_PENDING_PER_QUEUE = MAX_PENDING_PER_QUEUE;

  private currentQueues: SignalQueues | undefined = undefined;
  private hasWarned = false;
  private readonly subscribedEvents = new Set<string>();
  private readonly enteredWorlds = new WeakSet<World>();
  private readonly target: SignalTarget = {
    death: (entity) => this.emit_signal("entity_died", entityIndex(entity), variants.encodeVersion(entity)),
    // Passed in an array, so that an integral `damage` arrives as a float on both runtimes.
    hit: (damage) => this.callv("emit_signal", toGodot(["hit_player", asFloat(damage)]) as GArray),
    event: (type, values) => this.emit_signal(getSignalName(type), toGodot(variants.toValues(type, values)) as GArray),
  };

  /** The number of queued deaths. */
  get pendingDeaths(): number {
    return this.getQueues().pendingDeaths;
  }

  /** The number of queued hits. */
  get pendingHits(): number {
    return this.getQueues().pendingHits;
  }

  /** The latest 4,096 emitted deaths, oldest first. */
  get emittedDeaths(): Entity[] {
    return this.getQueues().emittedDeaths;
  }

  /** The damage of the latest 4,096 emitted hits, oldest first. */
  get emittedHits(): number[] {
    return this.getQueues().emittedHits;
  }

  _process(): void {
    this.emitPending();
  }

  /** Queues the signal `entity_died`. */
  enqueueDeath(entity: EntityArgument): void {
    this.getQueues().enqueueDeath(toEntityHandle(entity));
  }

  /** Queues the signal `hit_player`. */
  enqueueHit(damage: number): void {
    this.getQueues().enqueueHit(damage);
  }

  /** Emits the queued signals now, and returns their number. */
  emitPending(): number {
    const queues = this.getQueues();
    const emittedCount = queues.emitPending(this.target);
    if (emittedCount >= MAX_PENDING_PER_QUEUE && !this.hasWarned) this.warnIfDropped(queues);
    return emittedCount;
  }

  /** Returns the signal for `event`. Its one argument is a Dictionary of the event's fields. */
  getEventSignal(event: EventType | string): Signal {
    const definition = typeof event === "function" ? event : getDefinitionByName(event, "event");
    const type = getTypeOfKind(definition, "event");
    const name = getSignalName(type);
    if (!this.has_user_signal(name)) this.add_user_signal(name, toGodot([{ name: "values" }]) as GArray);
    this.subscribedEvents.add(type.name);
    return new Signal(this, name);
  }

  getPendingDeaths(): number {
    return this.pendingDeaths;
  }

  getPendingHits(): number {
    return this.pendingHits;
  }

  getDroppedDeaths(): number {
    return this.getQueues().droppedDeaths;
  }

  getDroppedHits(): number {
    return this.getQueues().droppedHits;
  }

  getEmittedDeaths(): unknown[] {
    return this.emittedDeaths.map((entity) => variants.toEntity(entity));
  }

  getEmittedHits(): unknown[] {
    return this.emittedHits.map(asFloat);
  }

  protected override enterWorld(world: World): void {
    this.currentQueues = new SignalQueues(world, this.subscribedEvents);
    // A previously entered world still contains events that were already emitted.
    if (!this.enteredWorlds.has(world)) this.currentQueues.enqueueExistingEvents();
    this.enteredWorlds.add(world);
  }

  protected leaveWorld(): void {
    this.currentQueues?.close();
    this.currentQueues = undefined;
    this.hasWarned = false;
  }

  private getQueues(): SignalQueues {
    this.world();
    return this.currentQueues!;
  }

  private warnIfDropped({ droppedDeaths, droppedHits }: SignalQueues): void {
    this.hasWarned = droppedDeaths + droppedHits > 0;
    if (!this.hasWarned) return;
    push_warning(
      `E281: EcsSignals dropped the oldest ${droppedDeaths} deaths and ${droppedHits} hits, because each queue holds at most ` +
        `${MAX_PENDING_PER_QUEUE}. To receive all of them, use get_event_signal("EntityDied") or get_event_signal("PlayerHit").`,
    );
  }
}
