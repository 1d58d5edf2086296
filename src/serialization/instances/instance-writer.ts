// Encodes object components as JSON, for saves.
import { EcsError } from "../../core/errors.ts";
import type { ComponentType } from "../../core/schema/component-type.ts";
import { blobTypes } from "../../core/schema/field-kinds.ts";
import {
  findPrototypeState,
  findUncopyableVariable,
  isSameFunction,
} from "../../core/storage/object-copy/factory-template.ts";
import type { AnyFunction } from "../../core/storage/object-copy/function-source.ts";
import { InstanceEncoder } from "../../core/storage/object-copy/instance-encoder.ts";
import {
  collectReachable,
  getClassName,
  hasHiddenState,
  hasSameClass,
  isBuiltinContainer,
  isObject,
  isPlainObject,
  visitMembers,
} from "../../core/storage/object-copy/object-graph.ts";
import { isOwnedInstance } from "../../core/storage/objects.ts";
import type { Contents } from "../image.ts";
import { hasRawInstances } from "../placeholder-types.ts";
import { type Members, DELETED_KEYS } from "./instance-json.ts";
import { isFunctionProperty, isDictionary, visitTemplatePairs } from "./template-pairs.ts";

interface Template {
  readonly template: object;
  /** Whether its members have no class and no function, so that only the root needs a counterpart. */
  readonly isPlainData: boolean;
}

function createTemplate(factory: () => object): Template {
  const template = factory();
  const [, ...members] = collectReachable([template]);
  return { template, isPlainData: members.every((member) => isPlainObject(member) || isBuiltinContainer(member)) };
}

function hasNamedProperties(value: object): boolean {
  if (Array.isArray(value)) return Object.values(value).length > value.length;
  return (value instanceof Map || value instanceof Set || value instanceof Date) && Object.keys(value).length > 0;
}

interface TemplatePair {
  readonly type: ComponentType;
  readonly target: object;
  readonly isRoot: boolean;
}

/** Encodes the instances of one save. An object with several referrers is written once, in `sharedJson`. */
export class InstanceSaver extends InstanceEncoder {
  readonly sharedJson: unknown[] = [];

  private readonly dataByInstance = new Map<object, unknown>();
  private readonly referrerCounts = new Map<object, number>();
  private readonly pairs = new Map<object, TemplatePair>();
  private readonly sharedIndices = new Map<object, number>();
  private readonly pendingShared: { value: object; index: number; label: string }[] = [];
  private readonly templates = new Map<ComponentType, Template>();
  private type!: ComponentType;
  private label = "";

  constructor({ tables }: Contents) {
    super();
    for (const { type, instances } of tables.flatMap(({ columns }) => columns)) {
      if (instances && !type.options.transient) for (const instance of instances) this.prepareInstance(type, instance);
    }
    const countReferrer = (member: unknown): void => {
      if (isObject(member)) this.referrerCounts.set(member, (this.referrerCounts.get(member) ?? 0) + 1);
    };
    this.dataByInstance.forEach(countReferrer);
    for (const value of this.referrerCounts.keys()) if (!hasHiddenState(value)) visitMembers(value, countReferrer);
  }

  save(type: ComponentType, instance: object): unknown {
    if (type.options.transient) return null;
    this.type = type;
    this.label = "its instance";
    const json = this.encode(this.dataByInstance.get(instance));
    // A queue, so that a chain of instances that refer to each other does not count as nesting.
    for (const { value, index, label } of this.pendingShared) {
      this.label = label;
      this.sharedJson[index] = this.encodeObject(value);
    }
    this.pendingShared.length = 0;
    return json;
  }

  private prepareInstance(type: ComponentType, instance: object): void {
    const { save, factory } = type.options;
    const data = save ? save(instance as never) : instance;
    // A "save" option may return one reused object for every instance.
    const mayBeReused = save && !hasRawInstances(type) && isObject(data);
    const copy = mayBeReused && (Array.isArray(data) ? [...data] : isPlainObject(data) && { ...data });
    this.dataByInstance.set(instance, copy || data);
    if (save) return;
    this.type = type;
    if (!this.templates.has(type)) this.templates.set(type, createTemplate(factory!));
    const { template, isPlainData } = this.templates.get(type)!;
    visitTemplatePairs(instance, template, (value, target) => {
      if (hasHiddenState(target) || Array.isArray(value) !== Array.isArray(target)) return false;
      if (isBuiltinContainer(value) || isBuiltinContainer(target)) return Array.isArray(value);
      const isRoot = value === instance;
      if (!isRoot && isOwnedInstance(value)) return false;
      if (isRoot || !this.pairs.has(value)) this.pairs.set(value, { type, target, isRoot });
      const first = this.pairs.get(value)!.target;
      if (isPlainObject(first) && !isRoot) this.pairs.set(value, { type, target, isRoot });
      else if (!isPlainObject(target) && !hasSameClass(first, target)) {
        this.label = "its instance";
        this.reject(`shares a ${getClassName(value)} where the factory creates a ${getClassName(target)}`);
      }
      return !isPlainData;
    });
  }

  protected encodeReference(value: object): unknown {
    if (blobTypes.has(value)) return this.reject("is a blob, which belongs in a blob field");
    if (isOwnedInstance(value) && this.dataByInstance.get(value) !== value) {
      return this.reject("is the instance of an object component that is not saved as its properties in this world");
    }
    if (hasNamedProperties(value))
      return this.reject("is a collection with named properties, which a save cannot store");
    if ((this.referrerCounts.get(value) ?? 0) < 2) return this.encodeObject(value);
    if (!this.sharedIndices.has(value)) {
      const index = this.sharedJson.push(null) - 1;
      this.sharedIndices.set(value, index);
      this.pendingShared.push({ value, index, label: [this.label, ...this.path].slice(0, 8).join(".").slice(0, 200) });
    }
    return { $: "ref", value: this.sharedIndices.get(value) };
  }

  protected encodeProperties(value: object): unknown {
    const pair = this.pairs.get(value);
    if (!isPlainObject(value) && !(pair && hasSameClass(value, pair.target))) {
      return this.reject(`is a ${getClassName(value)}, but the factory creates none at that path`);
    }
    const prototypeState = findPrototypeState(this.type, value);
    if (prototypeState) return this.reject(prototypeState);
    const isLost = (key: symbol): boolean =>
      key !== DELETED_KEYS && Object.getOwnPropertyDescriptor(value, key)!.enumerable === true;
    const symbol = Object.getOwnPropertySymbols(value).find(isLost);
    if (symbol) return this.reject(`has a property with the key ${String(symbol)}`);
    if (!pair) return this.encodeKeys(value, Object.keys(value), (value as Members)[DELETED_KEYS]);
    const keys = Object.keys(value).filter((key) => !this.isFactoryFunction(value, key, pair));
    const { target, isRoot } = pair;
    const isDeleted = (key: string): boolean =>
      !Object.hasOwn(value, key) && (!isDictionary(target, isRoot) || isFunctionProperty(target, key));
    return this.encodeKeys(value, keys, Object.keys(target).filter(isDeleted));
  }

  /** Whether the property is a function or an accessor that the factory creates again on loading. */
  private isFactoryFunction(owner: object, key: string, { type, target }: TemplatePair): boolean {
    if (!isFunctionProperty(owner, key)) return false;
    const [actual, candidate] = [owner, target].map((object): AnyFunction | undefined => {
      const descriptor = Object.getOwnPropertyDescriptor(object, key);
      return descriptor?.get ?? descriptor?.set ?? descriptor?.value;
    });
    if (!actual || !isSameFunction(type, key, actual, candidate)) return false;
    const variable = findUncopyableVariable(type, target, candidate!);
    if (variable === undefined) return true;
    this.path.push(key);
    return this.reject(`is a closure over the variable "${variable}", whose value can't be read`);
  }

  protected reject(reason: string): never {
    const { name, options } = this.type;
    const hint = options.save
      ? 'Return plain data from its "save" option.'
      : 'Pass the options "save" and "load", or { transient: true }, to objectComponent.';
    throw new EcsError("E407", `Cannot save ${name}: ${[this.label, ...this.path].join(".")} ${reason}. ${hint}`);
  }
}
