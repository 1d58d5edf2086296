import { EcsError } from "../errors.ts";
import type { Schedulable } from "./system.ts";

interface Ordered {
  readonly definition: Schedulable;
}

/**
 * The members of one group and their ordering constraints. `add` checks only the new member's successors, and sorting
 * is deferred until `sorted` is read, so a series of additions sorts once.
 */
export class MemberOrder<T extends Ordered> {
  private readonly memberSet = new Set<T>();
  private readonly byName = new Map<string, T>();
  /** By a name: the members that list it in `before`, and in `after`. Removed members are skipped when read. */
  private readonly listedInBefore = new Map<string, Set<T>>();
  private readonly listedInAfter = new Map<string, Set<T>>();
  private addedCache: readonly T[] | undefined = undefined;
  private sortedCache: readonly T[] | undefined = undefined;

  /** Throws E050 if `members` have a cycle. */
  constructor(members: readonly T[] = []) {
    for (const member of members) this.insertMember(member);
    this.sortedCache = this.sortMembers();
  }

  /** In insertion order. The array is replaced, never mutated. */
  get added(): readonly T[] {
    return (this.addedCache ??= [...this.memberSet]);
  }

  /** In execution order. The array is replaced, never mutated. */
  get sorted(): readonly T[] {
    return (this.sortedCache ??= this.sortMembers());
  }

  /** Throws E050, with nothing changed, if `member` closes a cycle. */
  add(member: T): void {
    this.insertMember(member);
    if (!this.isInCycle(member)) return;
    try {
      this.sortMembers();
    } finally {
      this.delete(member);
    }
  }

  delete(member: T): void {
    if (!this.memberSet.delete(member)) return;
    const { name, before, after } = member.definition;
    if (this.byName.get(name) === member) this.byName.delete(name);
    for (const other of before) deleteListing(this.listedInBefore, other, member);
    for (const other of after) deleteListing(this.listedInAfter, other, member);
    this.addedCache = this.sortedCache = undefined;
  }

  private insertMember(member: T): void {
    const { name, before, after } = member.definition;
    this.memberSet.add(member);
    this.byName.set(name, member);
    for (const other of before) addListing(this.listedInBefore, other, member);
    for (const other of after) addListing(this.listedInAfter, other, member);
    this.addedCache = this.sortedCache = undefined;
  }

  private getPredecessors({ definition }: T): T[] {
    return this.resolveMembers(definition.after, this.listedInBefore.get(definition.name));
  }

  private getSuccessors({ definition }: T): T[] {
    return this.resolveMembers(definition.before, this.listedInAfter.get(definition.name));
  }

  private resolveMembers(names: readonly string[], listing: Iterable<T> = []): T[] {
    const namedMembers = names.flatMap((name) => this.byName.get(name) ?? []);
    return [...new Set([...namedMembers, ...listing])].filter((member) => this.memberSet.has(member));
  }

  private isInCycle(member: T): boolean {
    if (this.getPredecessors(member).length === 0) return false;
    const reachable = new Set(this.getSuccessors(member));
    for (const other of reachable) for (const successor of this.getSuccessors(other)) reachable.add(successor);
    return reachable.has(member);
  }

  /** A stable topological sort: among the members with no pending predecessor, the earliest added runs next. */
  private sortMembers(): T[] {
    const ranked = [...this.memberSet].sort((a, b) => getRank(a) - getRank(b));
    const indexByMember = new Map(ranked.map((member, index) => [member, index]));
    const blockerCounts = ranked.map((member) => this.getPredecessors(member).length);
    // Indices in descending order, so that the next member is popped from the end.
    const ready = [...ranked.keys()].filter((index) => blockerCounts[index] === 0).reverse();
    const sorted = new Set<T>();
    while (ready.length > 0) {
      const member = ranked[ready.pop()!];
      sorted.add(member);
      const readyCount = ready.length;
      for (const successor of this.getSuccessors(member)) {
        const index = indexByMember.get(successor)!;
        if (--blockerCounts[index] === 0) ready.push(index);
      }
      if (ready.length > readyCount && !isDescendingFrom(ready, readyCount)) ready.sort((a, b) => b - a);
    }
    const isBlocked = (member: T): boolean => !sorted.has(member);
    const blocked = ranked.find(isBlocked);
    if (blocked) throw createCycleError(blocked, (member) => this.getPredecessors(member).find(isBlocked));
    return [...sorted];
  }
}

function isDescendingFrom(values: readonly number[], start: number): boolean {
  for (let index = Math.max(start, 1); index < values.length; index++)
    if (values[index] > values[index - 1]) return false;
  return true;
}

function addListing<T>(listings: Map<string, Set<T>>, name: string, member: T): void {
  listings.set(name, (listings.get(name) ?? new Set<T>()).add(member));
}

function deleteListing<T>(listings: Map<string, Set<T>>, name: string, member: T): void {
  const listing = listings.get(name);
  if (listing?.delete(member) && listing.size === 0) listings.delete(name);
}

function getRank({ definition: { place } }: Ordered): number {
  return place === "first" ? -1 : place === "last" ? 1 : 0;
}

function createCycleError<T extends Ordered>(current: T, findBlocker: (member: T) => T | undefined): EcsError {
  const path: T[] = [];
  for (; !path.includes(current); current = findBlocker(current)!) path.push(current);
  const names = [...path.slice(path.indexOf(current)), current].reverse().map(({ definition }) => definition.name);
  return new EcsError(
    "E050",
    `The system order has a cycle: ${names.join(" -> ")}. Remove one "before" or "after" constraint.`,
  );
}
