import type { ComponentType } from "../../schema/component-type.ts";
import type { TypedInstance } from "../../storage/object-copy/copy-instances.ts";
import type { ObjectStore } from "../../storage/objects.ts";
import type { CopyOptions, TypeFilter, WorldPart } from "../feature.ts";
import { deleteKeys, detachEntries } from "./collections.ts";

type Instances = ReadonlyMap<ComponentType, readonly (object | undefined)[]>;

const NO_INSTANCES: Instances = new Map();

/** The instances of object components. They are hashed with their entities' rows. */
export class ObjectPart implements WorldPart<Instances> {
  private readonly objects: ObjectStore;

  constructor(objects: ObjectStore) {
    this.objects = objects;
  }

  clearContents(): void {
    this.objects.clear();
  }

  copyState(_reuse: Instances | undefined, options: CopyOptions): Instances {
    return cloneAll(this.objects.byType, "World.snapshot", options);
  }

  prepareRestore(copy: Instances, options: CopyOptions): Instances {
    return cloneAll(copy, "World.restore", options);
  }

  restoreState(clones: Instances): void {
    const { objects } = this;
    if (objects.byType.size > 0) objects.clear();
    for (const [type, list] of clones) list.forEach((instance, index) => objects.set(type, index, instance));
  }

  detachContents(): () => void {
    return detachEntries(this.objects.byType);
  }

  removeTypes(isSelected: TypeFilter): void {
    const { objects } = this;
    for (const [type, list] of objects.byType) {
      if (isSelected(type)) list.forEach((_, index) => objects.set(type, index, undefined));
    }
    deleteKeys(objects.byType, isSelected);
  }
}

function cloneAll(instances: Instances, call: string, { copyInstances }: CopyOptions): Instances {
  if (instances.size === 0) return NO_INSTANCES;
  const originals: (TypedInstance & { entityIndex: number })[] = [];
  for (const [type, list] of instances) {
    list.forEach((instance, entityIndex) => void (instance && originals.push({ type, instance, entityIndex })));
  }
  const clones = new Map<ComponentType, (object | undefined)[]>();
  copyInstances(originals, call).forEach((clone, index) => {
    const { type, entityIndex } = originals[index];
    if (!clones.has(type)) clones.set(type, []);
    clones.get(type)![entityIndex] = clone;
  });
  return clones;
}
