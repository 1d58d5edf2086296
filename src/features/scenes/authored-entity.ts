// Creates an entity from a node's components, then applies only the differences between successive updates, so that
// changes made by the game are preserved.
import type { Entity } from "../../core/schema/entity.ts";
import { registry } from "../../core/schema/registry.ts";
import { computeValueKey } from "../../core/schema/struct.ts";
import type { AnyComponent, Entry } from "../../core/schema/types.ts";
import type { World } from "../../core/world/world.ts";
import type { Dictionary } from "../../interop/arguments.ts";
import type { AuthoredComponent } from "./authored.ts";

type Components = ReadonlyMap<string, AuthoredComponent>;

export class AuthoredEntity {
  readonly world: World;
  /** The node reassigns it after a load or a restore. */
  entity: Entity;
  private appliedComponents: Components;

  /** If `loadedEntity` is passed, even the null entity, it is used unchanged and no entity is created. */
  constructor(world: World, components: Components, loadedEntity?: Entity) {
    this.world = world;
    this.entity = loadedEntity ?? world.create(...Array.from(components.values(), toEntry));
    this.appliedComponents = components;
    if (loadedEntity !== undefined) return;
    for (const { definition, enabled } of components.values()) {
      if (!enabled) world.setEnabled(this.entity, definition, false);
    }
  }

  get isAlive(): boolean {
    return !this.world.isDisposed && this.world.isAlive(this.entity);
  }

  update(components: Components): void {
    const { world, entity, appliedComponents } = this;
    this.appliedComponents = components;
    for (const name of appliedComponents.keys()) {
      // Looked up by name, because a hot reload may have replaced the definition.
      const removed = components.has(name) ? undefined : registry.find(name);
      if (removed?.type.attachable) world.remove(entity, removed as AnyComponent);
    }
    for (const [name, current] of components) {
      const previous = appliedComponents.get(name);
      const changes = previous && getChangedFields(current, previous);
      if (!changes) world.add(entity, toEntry(current));
      else if (Object.keys(changes).length > 0) world.set(entity, toEntry({ ...current, values: changes }));
      const isToggled = current.enabled !== (previous?.enabled ?? true) && current.definition.type.enableable;
      if (isToggled && world.has(entity, current.definition))
        world.setEnabled(entity, current.definition, current.enabled);
    }
  }
}

function toEntry({ definition: { type, kind }, values }: AuthoredComponent): Entry {
  return { type, kind, values: kind === "object" ? undefined : values };
}

function getChangedFields({ definition, values }: AuthoredComponent, previous: AuthoredComponent): Dictionary {
  const changes: Dictionary = {};
  for (const [key, field] of Object.entries(definition.type.fields)) {
    const value = values[key] ?? field.default;
    if (computeValueKey(value) !== computeValueKey(previous.values[key] ?? field.default)) changes[key] = value;
  }
  return changes;
}
