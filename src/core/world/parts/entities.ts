import type { ComponentType } from "../../schema/component-type.ts";
import type { Hasher } from "../../storage/hash.ts";
import { EntitySets } from "../../storage/relation-pairs.ts";
import type { Store } from "../../storage/store.ts";
import type { TypeFilter, WorldPart } from "../feature.ts";
import { EntityCopy } from "./entity-copy.ts";
import { hashEntities } from "./entity-hash.ts";

/** The entity table, the chunks, and the index of children that follows from them. */
export class EntityPart implements WorldPart<EntityCopy> {
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  clearContents(): void {
    const { archetypes, entities, children } = this.store;
    for (const archetype of archetypes.list) archetype.clear();
    entities.clear();
    children.clear();
  }

  copyState(reuse: EntityCopy | undefined): EntityCopy {
    const copy = reuse ?? new EntityCopy();
    copy.capture(this.store, reuse !== undefined);
    return copy;
  }

  prepareRestore(copy: EntityCopy): EntityCopy {
    copy.prepareRestore(this.store);
    return copy;
  }

  restoreState(copy: EntityCopy): void {
    copy.restore(this.store);
  }

  getByteLength({ bytes }: EntityCopy): number {
    return bytes.byteLength;
  }

  findRetiredType({ archetypes }: EntityCopy): ComponentType | undefined {
    for (const { types } of archetypes) for (const type of types) if (type.retired) return type;
    return undefined;
  }

  freeCopy({ bytes }: EntityCopy): void {
    bytes.free();
  }

  detachContents(): () => void {
    const { store } = this;
    const { archetypes, entities, entityCount } = store;
    const tableFields = { ...entities };
    const { list } = archetypes;
    const children = new EntitySets();
    children.copyFrom(store.children);
    // With no reference left to the memory, `clearContents` frees none of it.
    archetypes.retainOnly([]);
    entities.capacity = store.entityCount = 0;
    return () => {
      archetypes.retainOnly(list);
      Object.assign(entities, tableFields);
      store.entityCount = entityCount;
      store.children.copyFrom(children);
    };
  }

  /** Removes the archetypes that have a selected type. Their entities keep their slots in the entity table. */
  removeTypes(isSelected: TypeFilter): void {
    const { archetypes } = this.store;
    const removed = new Set(archetypes.list.filter(({ types }) => types.some(isSelected)));
    for (const archetype of removed) archetype.clear();
    archetypes.retainOnly(archetypes.list.filter((archetype) => !removed.has(archetype)));
  }

  updateHash(hasher: Hasher): void {
    hashEntities(hasher, this.store);
  }
}
