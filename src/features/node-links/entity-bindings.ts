// A handle can refer to another entity after a load or a restore. A binding stores its identity on its entity, and
// resolves the handle again from that.
import { Name } from "../../core/schema/core-components.ts";
import { type Entity, NULL_ENTITY } from "../../core/schema/entity.ts";
import type { ValuesOf } from "../../core/schema/types.ts";
import { watchReplacement } from "../../core/snapshots/replace.ts";
import type { DynamicBuffer } from "../../core/storage/buffers.ts";
import type { World } from "../../core/world/world.ts";
import { Ancestry } from "./ancestry.ts";
import { LinkKey } from "./components.ts";

export interface BindingOwner {
  /** The key to use if none was passed, or "" if there is no stable one. Undefined if it is not known yet. */
  findDefaultKey(): string | undefined;
  /** The `Name` that identifies the entity in a save that has no keys. */
  findName(): string | undefined;
  /** Called once all bindings have resolved their entities. */
  onRebound(isRollback: boolean): void;
}

export interface Binding {
  readonly id: number;
  readonly owner: BindingOwner;
  /** `NULL_ENTITY` once a load or a restore has removed the entity. */
  entity: Entity;
  key: string | undefined;
}

type StoredKey = ValuesOf<typeof LinkKey>;

/** Starts at a random value, so that an id in another process's save matches no binding of this one. */
let nextId = Math.floor(Math.random() * 2 ** 52);

const bindingsByWorld = new WeakMap<World, EntityBindings>();

export function getBindings(world: World): EntityBindings {
  let bindings = bindingsByWorld.get(world);
  if (!bindings) bindingsByWorld.set(world, (bindings = new EntityBindings(world)));
  return bindings;
}

export class EntityBindings {
  private readonly world: World;
  private readonly bindings = new Set<Binding>();
  private readonly byKey = new Map<string, Binding>();
  /** The world's entities by stored id and by stored key. Rebuilt on first use after a load or a restore. */
  private index: Map<number | string, Entity> | undefined = undefined;

  constructor(world: World) {
    this.world = world;
    const ancestry = new Ancestry(world.state);
    watchReplacement(world, () => {
      if (ancestry.hasNewGeneration()) this.rebindAll(ancestry.recordGeneration());
    });
  }

  /** Takes `key` from any other binding or entity that has it. An undefined `key` is left to `completeKey`. */
  bind(owner: BindingOwner, entity: Entity, key: string | undefined): Binding {
    const binding: Binding = { id: nextId++, owner, entity, key: undefined };
    this.bindings.add(binding);
    this.setKey(binding, key);
    this.storeKey(binding);
    return binding;
  }

  unbind(binding: Binding): void {
    if (!this.bindings.delete(binding)) return;
    if (!this.world.isDisposed) this.eraseKey(binding.entity, ({ id }) => id === binding.id);
    if (binding.key) this.byKey.delete(binding.key);
    for (const identity of [binding.id, binding.key ?? ""]) this.index?.delete(identity);
  }

  /** Stores the default key of a binding whose `key` is still undefined. */
  completeKey(binding: Binding): void {
    this.setKey(binding, binding.owner.findDefaultKey());
    if (binding.key) this.storeKey(binding);
  }

  findBinding(key: string): Binding | undefined {
    return this.byKey.get(key);
  }

  /** The live entity that stores this id or key, or `NULL_ENTITY`. */
  findEntity(identity: number | string): Entity {
    const entity = this.getIndex().get(identity) ?? NULL_ENTITY;
    return this.world.isAlive(entity) ? entity : NULL_ENTITY;
  }

  private setKey(binding: Binding, key: string | undefined): void {
    binding.key = key;
    if (!key) return;
    const previous = this.byKey.get(key);
    this.byKey.set(key, binding);
    if (!previous) return;
    previous.key = "";
    this.storeKey(previous);
  }

  private rebindAll(isRollback: boolean): void {
    const { world, bindings } = this;
    this.index = undefined;
    for (const binding of bindings) {
      if (!isRollback) binding.entity = this.resolveEntity(binding);
      else if (!world.isAlive(binding.entity)) binding.entity = NULL_ENTITY;
    }
    for (const binding of bindings) {
      const { id, key, entity } = binding;
      if (this.findEntity(id) !== entity || (key && this.findEntity(key) !== entity)) this.storeKey(binding);
    }
    for (const { owner } of bindings) owner.onRebound(isRollback);
  }

  private resolveEntity(binding: Binding): Entity {
    if (binding.key === undefined) this.setKey(binding, binding.owner.findDefaultKey());
    const { id, key, entity, owner } = binding;
    if (this.getIndex().size > 0) return this.findEntity(id) || (key ? this.findEntity(key) : NULL_ENTITY);
    // Saves of release 0.1.0 have no keys. A scene creates its entities in a fixed order, and names them after its
    // nodes.
    const name = this.world.tryGet(entity, Name)?.value;
    return name !== undefined && name === owner.findName() ? entity : NULL_ENTITY;
  }

  private storeKey({ id, entity, key = "" }: Binding): void {
    if (!this.world.isAlive(entity)) return;
    const index = this.getIndex();
    if (key) this.eraseKey(this.findEntity(key), (stored) => stored.key === key);
    if (index.has(id)) this.eraseKey(entity, (stored) => stored.id === id);
    this.world.buffer(entity, LinkKey).push({ owner: entity, id, key });
    index.set(id, entity);
    if (key) index.set(key, entity);
  }

  private eraseKey(entity: Entity, isMatch: (stored: StoredKey) => boolean): void {
    if (!this.world.hasBuffer(entity, LinkKey)) return;
    const buffer = this.world.buffer(entity, LinkKey);
    // The most recent elements are the most likely to be removed.
    for (let elementIndex = buffer.length - 1; elementIndex >= 0; elementIndex--) {
      const stored = buffer.at(elementIndex);
      if (stored.owner !== entity || !isMatch(stored)) continue;
      buffer.removeAt(elementIndex);
      this.index?.delete(stored.id);
      break;
    }
    if (buffer.length === 0) this.world.removeBuffer(entity, LinkKey);
  }

  private getIndex(): Map<number | string, Entity> {
    if (this.index) return this.index;
    const index = (this.index = new Map());
    for (const buffer of this.world.state.buffers.byType.get(LinkKey.type)?.values() ?? []) {
      for (const { owner, id, key } of buffer as DynamicBuffer<StoredKey>) {
        if (owner !== buffer.entity) continue;
        index.set(id, owner);
        if (key) index.set(key, owner);
      }
    }
    return index;
  }
}
