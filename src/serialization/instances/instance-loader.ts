// Creates the instances of object components from decoded data.
import type { ComponentType } from "../../core/schema/component-type.ts";
import { isFactoryConstant } from "../../core/storage/object-copy/factory-template.ts";
import {
  collectReachable,
  hasHiddenState,
  isObject,
  isPlainObject,
} from "../../core/storage/object-copy/object-graph.ts";
import { type Members, DELETED_KEYS } from "./instance-json.ts";
import { defineMember } from "../../core/storage/object-copy/instance-encoder.ts";
import { isFunctionProperty, isDictionary, visitTemplatePairs } from "./template-pairs.ts";
import { isBuiltinContainer } from "../../core/storage/object-copy/object-graph.ts";

interface Assignment {
  readonly data: Members;
  readonly target: object;
  readonly isRoot: boolean;
}

/** Instances may refer to each other, so all are created before `finish` assigns their properties. */
export class InstanceLoader {
  /** The factory's object that replaces each decoded one, so that it has its class and its functions. */
  private readonly replacements = new Map<unknown, object>();
  private readonly assignments: Assignment[] = [];
  private readonly roots: object[] = [];

  /** `data` is `storedData` after `migrate`. */
  createInstance(type: ComponentType, data: unknown, storedData: unknown): object {
    const { load, factory } = type.options;
    if (load) return load(data as never);
    const template = factory!();
    if (!isObject(data)) return data as object;
    let instance = data;
    this.roots.push(data);
    visitTemplatePairs(data, template, (value, candidate) => {
      if (Array.isArray(value)) return Array.isArray(candidate);
      if (!isPlainObject(value) || isBuiltinContainer(candidate) || hasHiddenState(candidate)) return false;
      const isRoot = value === data;
      if (!isRoot && (isPlainData(candidate) || this.replacements.has(value))) return true;
      const target = !isRoot && isFactoryConstant(type, candidate) ? copyShallow(candidate) : candidate;
      this.replacements.set(value, target);
      this.assignments.push({ data: value as Members, target, isRoot });
      if (isRoot) instance = target;
      return true;
    });
    if (isObject(storedData)) this.replacements.set(storedData, instance);
    return instance;
  }

  finish(): void {
    const referrers = new Set<object>();
    collectReachable(this.roots.splice(0), (member, owner) => {
      if (this.replacements.has(member) && !this.replacements.has(owner)) referrers.add(owner);
    });
    for (const owner of referrers) this.replaceMembers(owner);
    for (const assignment of this.assignments.splice(0)) this.applyAssignment(assignment);
  }

  private resolveValue(value: unknown): unknown {
    return (isObject(value) && this.replacements.get(value)) || value;
  }

  private replaceMembers(owner: object): void {
    if (owner instanceof Map || owner instanceof Set) {
      const entries = Array.from(owner.entries(), (entry) => entry.map((member) => this.resolveValue(member)));
      owner.clear();
      for (const [key, value] of entries) void (owner instanceof Map ? owner.set(key, value) : owner.add(key));
    } else if (Array.isArray(owner) || isPlainObject(owner)) {
      for (const [key, value] of Object.entries(owner)) {
        if (this.replacements.has(value)) defineMember(owner, key, this.resolveValue(value));
      }
    }
  }

  /** Properties that were added since the save keep the factory's values. */
  private applyAssignment({ data, target, isRoot }: Assignment): void {
    if (isDictionary(target, isRoot)) {
      for (const key of Object.keys(target)) if (!isFunctionProperty(target, key)) Reflect.deleteProperty(target, key);
    }
    for (const key of data[DELETED_KEYS] ?? []) Reflect.deleteProperty(target, key);
    for (const key of Object.keys(data)) {
      const value = data[key];
      const own = Object.getOwnPropertyDescriptor(target, key);
      // For an ordinary data property, an assignment has the effect of `defineMember`, and is much faster.
      if (own?.writable && own.enumerable && own.configurable && typeof own.value !== "function") {
        (target as Members)[key] = this.resolveValue(value);
        continue;
      }
      // A file may clear a callback, but may not replace a method.
      const isCleared = (value === null || value === undefined) && own !== undefined;
      if (isCleared || !isMethod(target, key)) defineMember(target, key, this.resolveValue(value));
    }
  }
}

function isPlainData(value: object): boolean {
  return isPlainObject(value) && !Object.keys(value).some((key) => isFunctionProperty(value, key));
}

/** Does not invoke accessors, which may depend on properties that are not assigned yet. */
function isMethod(target: object, key: string): boolean {
  for (let owner = target; owner; owner = Object.getPrototypeOf(owner)) {
    if (Object.hasOwn(owner, key)) return typeof Object.getOwnPropertyDescriptor(owner, key)!.value === "function";
  }
  return false;
}

/** Loading must not write to an object that other worlds use too. */
function copyShallow(source: object): object {
  const copy = Object.create(Object.getPrototypeOf(source));
  for (const [key, value] of Object.entries(source)) defineMember(copy, key, value);
  return copy;
}
