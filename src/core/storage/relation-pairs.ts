import { type Entity, INDEX_MASK } from "../schema/entity.ts";
import { IndexMap } from "./index-map.ts";

/** A single entity, a short array in index order, or a map by entity index. */
type Members = Entity | Entity[] | IndexMap<Entity>;

const MAX_ARRAY_LENGTH = 32;

let lastRevision = 0;

/** A multimap from an entity index to a set of entities. */
export class EntitySets {
  readonly byIndex = new IndexMap<Members>();
  /** Equal revisions imply equal contents, across worlds, so a snapshot can skip an unchanged copy. */
  revision = 0;

  clear(): void {
    this.byIndex.clear();
    this.revision = 0;
  }

  copyFrom(other: EntitySets): void {
    if (this.revision === other.revision) return;
    this.byIndex.clear();
    for (const [index, members] of other.byIndex) {
      const copy =
        typeof members === "number"
          ? members
          : Array.isArray(members)
            ? [...members]
            : createIndexMap(members.values());
      this.byIndex.set(index, copy);
    }
    this.revision = other.revision;
  }

  isEmpty(key: Entity): boolean {
    return !this.byIndex.has(key & INDEX_MASK);
  }

  countMembers(key: Entity): number {
    const members = this.byIndex.get(key & INDEX_MASK);
    if (typeof members !== "object") return members === undefined ? 0 : 1;
    return Array.isArray(members) ? members.length : members.size;
  }

  has(key: Entity, member: Entity): boolean {
    const members = this.byIndex.get(key & INDEX_MASK);
    if (typeof members !== "object") return members === member;
    return Array.isArray(members) ? members.includes(member) : members.get(member & INDEX_MASK) === member;
  }

  /** `member` must not be in the set of `key` yet. */
  add(key: Entity, member: Entity): void {
    this.revision = ++lastRevision;
    const members = this.byIndex.get(key & INDEX_MASK);
    if (members instanceof IndexMap) return void members.set(member & INDEX_MASK, member);
    if (members === undefined) return void this.byIndex.set(key & INDEX_MASK, member);
    const list = typeof members === "number" ? [members] : members;
    insertInOrder(list, list.length, member);
    this.byIndex.set(key & INDEX_MASK, list.length > MAX_ARRAY_LENGTH ? createIndexMap(list) : list);
  }

  /** `key` must have no members yet. Takes ownership of `members`. */
  addAll(key: Entity, members: Entity[]): void {
    this.revision = ++lastRevision;
    if (members.length > MAX_ARRAY_LENGTH) return void this.byIndex.set(key & INDEX_MASK, createIndexMap(members));
    for (let i = 1; i < members.length; i++) insertInOrder(members, i, members[i]);
    this.byIndex.set(key & INDEX_MASK, members.length === 1 ? members[0] : members);
  }

  delete(key: Entity, member: Entity): boolean {
    if (!this.has(key, member)) return false;
    this.revision = ++lastRevision;
    const members = this.byIndex.get(key & INDEX_MASK)!;
    if (typeof members === "number" || (Array.isArray(members) ? members.length : members.size) === 1) {
      return this.byIndex.delete(key & INDEX_MASK);
    }
    if (!Array.isArray(members)) return members.delete(member & INDEX_MASK);
    for (let index = members.indexOf(member) + 1; index < members.length; index++) members[index - 1] = members[index];
    members.pop();
    return true;
  }

  /** Returns a new array in index order, independent of the insertion order. */
  listMembers(key: Entity): Entity[] {
    const members = this.byIndex.get(key & INDEX_MASK);
    if (typeof members !== "object") return members === undefined ? [] : [members];
    if (Array.isArray(members)) return members.slice();
    return Array.from(Int32Array.from(members.keys()).sort(), (index) => members.get(index)!);
  }
}

/** Inserts `member` into the first `end` elements of `list`, which are sorted by entity index. */
function insertInOrder(list: Entity[], end: number, member: Entity): void {
  let index = end;
  for (; index > 0 && (list[index - 1] & INDEX_MASK) > (member & INDEX_MASK); index--) list[index] = list[index - 1];
  list[index] = member;
}

function createIndexMap(entities: Iterable<Entity>): IndexMap<Entity> {
  const map = new IndexMap<Entity>();
  for (const entity of entities) map.set(entity & INDEX_MASK, entity);
  return map;
}

/** The source-target pairs of one relation, indexed in both directions. */
export class RelationPairs {
  readonly targets = new EntitySets();
  readonly sources = new EntitySets();

  addPair(source: Entity, target: Entity): void {
    if (this.targets.has(source, target)) return;
    this.targets.add(source, target);
    this.sources.add(target, source);
  }

  removePair(source: Entity, target: Entity): boolean {
    return this.targets.delete(source, target) && this.sources.delete(target, source);
  }
}
