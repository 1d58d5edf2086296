import { EcsError, formatValue } from "../errors.ts";
import type { ComponentType } from "../schema/component-type.ts";

/** Every instance that is attached to an entity, in any world. */
const ownedInstances = new WeakSet<object>();

/** A world's object component instances. They are stored by entity index, so a row move does not affect them. */
export class ObjectStore {
  readonly byType = new Map<ComponentType, (object | undefined)[]>();

  get(type: ComponentType, index: number): object | undefined {
    return this.byType.get(type)?.[index];
  }

  /** Attaches a validated `instance` to the entity at `index`, or detaches the current one if it is undefined. */
  set(type: ComponentType, index: number, instance: object | undefined): void {
    let instances = this.byType.get(type);
    if (!instances) this.byType.set(type, (instances = []));
    const previous = instances[index];
    if (previous !== undefined) ownedInstances.delete(previous);
    instances[index] = instance;
    if (instance) ownedInstances.add(instance);
  }

  clear(): void {
    for (const instances of this.byType.values()) instances.forEach((instance) => ownedInstances.delete(instance!));
    this.byType.clear();
  }
}

/** Throws unless `instances` are distinct objects that no entity owns. */
export function validateInstances(type: ComponentType, instances: readonly object[]): void {
  for (const instance of instances) {
    if (Object(instance) !== instance) {
      throw new EcsError(
        "E007",
        `The "factory" or "clone" option of ${type.name} must return an object, returned ${formatValue(instance)}.`,
      );
    }
  }
  if (
    instances.some((instance) => ownedInstances.has(instance)) ||
    (instances.length > 1 && new Set(instances).size < instances.length)
  ) {
    throw new EcsError(
      "E022",
      `An instance of ${type.name} cannot be attached to two entities. Create one instance per entity.`,
    );
  }
}

export function isOwnedInstance(value: object): boolean {
  return ownedInstances.has(value);
}
