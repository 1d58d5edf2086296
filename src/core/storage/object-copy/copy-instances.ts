// Deep copies of object components. Not structuredClone: QuickJS lacks it, and it drops prototypes and rejects
// functions.
import { EcsError } from "../../errors.ts";
import type { ComponentType } from "../../schema/component-type.ts";
import { blobTypes } from "../../schema/field-kinds.ts";
import { validateInstances, isOwnedInstance } from "../objects.ts";
import { findPrototypeState, findUncopyableVariable, isFactoryConstant, isSameFunction } from "./factory-template.ts";
import { type AnyFunction, isShareableFunction } from "./function-source.ts";
import {
  collectReachable,
  getClassName,
  hasHiddenState,
  hasSameClass,
  isDenseArray,
  isEngineObject,
  isObject,
  listOwnKeys,
  visitMembers,
} from "./object-graph.ts";

export interface TypedInstance {
  readonly type: ComponentType;
  readonly instance: object;
}

/** A member that the instance `root` reaches through the property `key` of `owner`. */
interface MemberLocation<T> {
  readonly root: TypedInstance;
  readonly owner: object;
  readonly key: PropertyKey;
  readonly member: T;
}

/**
 * Copies `originals` as one graph: an object that several of them refer to stays one object. Engine objects, blobs and
 * instances of other entities are referred to, not copied. `call` names the operation in errors.
 */
export function copyInstances(originals: readonly TypedInstance[], call: string): object[] {
  const copies = new GraphCopy(call).run(originals);
  originals.forEach(({ type }, index) => validateInstances(type, [copies[index]]));
  if (copies.length > 1 && new Set(copies).size < copies.length) {
    validateInstances(originals[copies.findIndex((copy, index) => copies.indexOf(copy) < index)].type, copies);
  }
  return copies;
}

/** For a copy that is discarded after use: the factory supplies each instance that can't be copied. */
export function copyOrCreateInstances(originals: readonly TypedInstance[], call: string): object[] {
  try {
    return copyInstances(originals, call);
  } catch (error) {
    if (!(error instanceof EcsError && error.code === "E414")) throw error;
    if (originals.length === 1) return [originals[0].type.options.factory!()];
    return originals.flatMap((original) => copyOrCreateInstances([original], call));
  }
}

class GraphCopy {
  private readonly call: string;
  /** Undefined for an object whose copy is not allocated yet. */
  private readonly copies = new Map<unknown, object | undefined>();
  private readonly objects: object[] = [];
  private readonly functions: MemberLocation<AnyFunction>[] = [];
  private bufferUseCounts: Map<object, number> | undefined = undefined;

  constructor(call: string) {
    this.call = call;
  }

  run(originals: readonly TypedInstance[]): object[] {
    const { copies, objects } = this;
    const customCopies = originals.map((original) => this.copyWithOptions(original));
    originals.forEach(({ instance }, index) => copies.set(instance, customCopies[index]));
    const roots = originals.filter((_, index) => customCopies[index] === undefined);
    const rootsWithFunctions = roots.filter((root) => this.collectObjects(root));
    for (const root of rootsWithFunctions) this.pairWithTemplate(root);
    for (const location of this.functions) this.validateFunction(location);
    const templateObjects = this.functions.length > 0 ? objects.filter((source) => copies.get(source)) : [];
    for (const source of templateObjects) clearObject(copies.get(source)!);
    for (const source of objects) this.allocateCopy(source);
    for (const source of objects) this.copyMembers(source, copies.get(source)!);
    return originals.map(({ instance }, index) => customCopies[index] ?? copies.get(instance)!);
  }

  private copyWithOptions({ type, instance }: TypedInstance): object | undefined {
    const { clone, save, load, factory } = type.options;
    let copy: object;
    if (clone) copy = clone(instance as never);
    else if (save && load && !isDefaultCopyable(type, instance)) {
      const data = { type: { ...type, options: { factory } } as ComponentType, instance: [save(instance as never)] };
      copy = load((new GraphCopy(this.call).run([data])[0] as never[])[0]);
    } else return undefined;
    validateInstances(type, [copy]);
    return copy;
  }

  /** Returns whether `root` reaches a function. */
  private collectObjects(root: TypedInstance): boolean {
    const { copies, objects, functions } = this;
    const functionCount = functions.length;
    let owner = root.instance;
    if (hasHiddenState(owner)) this.throwUncopyable(root, "the instance", describeHiddenState(owner));
    const visitMember = (member: unknown, key: PropertyKey): void => {
      if (typeof member === "function") functions.push({ root, owner, key, member: member as AnyFunction });
      if (!isObject(member) || copies.has(member) || blobTypes.has(member) || isOwnedInstance(member)) return;
      if (isEngineObject(member) || (!isShallowCopyable(member) && isFactoryConstant(root.type, member))) return;
      if (hasHiddenState(member)) this.throwUncopyable(root, `property "${String(key)}"`, describeHiddenState(member));
      copies.set(member, undefined);
      objects.push(member);
    };
    for (let index = objects.push(owner) - 1; index < objects.length; index++) {
      owner = objects[index];
      const prototypeState = findPrototypeState(root.type, owner);
      if (prototypeState) this.throwUncopyable(root, "an object of the instance", prototypeState);
      if (ArrayBuffer.isView(owner)) this.countBufferUse(owner.buffer);
      else if (owner instanceof ArrayBuffer) this.countBufferUse(owner);
      else visitMembers(owner, visitMember);
    }
    return functions.length > functionCount;
  }

  private countBufferUse(buffer: object): void {
    this.bufferUseCounts ??= new Map();
    this.bufferUseCounts.set(buffer, (this.bufferUseCounts.get(buffer) ?? 0) + 1);
  }

  /** Makes the objects of a template the copies of those at the same paths, so that its functions act on the copy. */
  private pairWithTemplate({ type, instance }: TypedInstance): void {
    const { copies } = this;
    const pairs: [object, object][] = [];
    const usedTargets = new Set<object>();
    const pairMembers = (source: unknown, target: unknown, key: PropertyKey, targetOwner: object): void => {
      if (typeof source === "function") {
        if (!isSameFunction(type, key, source as AnyFunction, target) || copies.get(source) === target) return;
        if (copies.has(source)) {
          this.throwUncopyable({ type, instance }, `property "${String(key)}"`, "is a function of another instance");
        }
        const variable = findUncopyableVariable(type, targetOwner, target as AnyFunction);
        if (variable === undefined) return void copies.set(source, target as object);
        const reason = `is a closure over the variable "${variable}", whose value can't be read`;
        this.throwUncopyable({ type, instance }, `property "${String(key)}"`, reason);
      }
      if (!isObject(source) || !isObject(target) || !copies.has(source) || copies.get(source)) return;
      if (usedTargets.has(target) || !hasSameClass(source, target) || isFactoryConstant(type, target)) return;
      if (!isReusable(target)) return;
      usedTargets.add(target);
      copies.set(source, target);
      pairs.push([source, target]);
    };
    pairMembers(instance, type.options.factory!(), "", instance);
    for (const [source, target] of pairs) {
      if (source instanceof Map && target instanceof Map) {
        for (const [key, member] of source) pairMembers(member, target.get(key), "entries", target);
      }
      for (const key of Reflect.ownKeys(source)) {
        const actual = Object.getOwnPropertyDescriptor(source, key)!;
        const candidate = Object.getOwnPropertyDescriptor(target, key);
        for (const part of DESCRIPTOR_PARTS) pairMembers(actual[part], candidate?.[part], key, target);
      }
    }
  }

  private validateFunction({ root, owner, key, member }: MemberLocation<AnyFunction>): void {
    if (this.copies.has(member) || isShareableFunction(member, owner) || isFactoryConstant(root.type, member)) return;
    const reason = "is a function that may be bound to the original, and the factory creates no such function there";
    this.throwUncopyable(root, `property "${String(key)}"`, reason);
  }

  private allocateCopy(source: object): object {
    let copy = this.copies.get(source);
    if (copy) return copy;
    copy = ArrayBuffer.isView(source) ? this.copyView(source) : createEmptyObject(source);
    const prototype = Object.getPrototypeOf(source);
    if (Object.getPrototypeOf(copy) !== prototype) Object.setPrototypeOf(copy, prototype);
    this.copies.set(source, copy);
    return copy;
  }

  /** Views of one ArrayBuffer stay views of one. */
  private copyView(view: ArrayBufferView): object {
    const { buffer, byteOffset, byteLength } = view;
    const className = (view as Uint8Array)[Symbol.toStringTag];
    const ViewClass = globalThis[className] as new (buffer: ArrayBufferLike, offset: number, length: number) => object;
    const length = (view as Uint8Array).length ?? byteLength;
    if (buffer instanceof ArrayBuffer && this.bufferUseCounts!.get(buffer)! > 1) {
      return new ViewClass(this.allocateCopy(buffer) as ArrayBuffer, byteOffset, length);
    }
    return new ViewClass(new Uint8Array(buffer, byteOffset, byteLength).slice().buffer, 0, length);
  }

  private getCopy<T>(value: T): T {
    return Object(value) === value ? ((this.copies.get(value) as T) ?? value) : value;
  }

  private copyMembers(source: object, copy: object): void {
    if (ArrayBuffer.isView(source)) return;
    if (source instanceof Map) {
      for (const [key, member] of source) Map.prototype.set.call(copy, this.getCopy(key), this.getCopy(member));
    } else if (source instanceof Set) for (const member of source) Set.prototype.add.call(copy, this.getCopy(member));
    const isDense = isDenseArray(source);
    if (isDense)
      for (let index = 0; index < source.length; index++) (copy as unknown[])[index] = this.getCopy(source[index]);
    for (const key of isDense ? [] : listOwnKeys(source)) {
      const descriptor = Object.getOwnPropertyDescriptor(source, key)!;
      if (descriptor.writable && descriptor.enumerable && descriptor.configurable && !(key in copy)) {
        (copy as Record<PropertyKey, unknown>)[key] = this.getCopy(descriptor.value);
        continue;
      }
      for (const part of DESCRIPTOR_PARTS) if (part in descriptor) descriptor[part] = this.getCopy(descriptor[part]);
      Object.defineProperty(copy, key, descriptor);
    }
    if (!Object.isExtensible(source)) Object.preventExtensions(copy);
  }

  private throwUncopyable({ type }: TypedInstance, label: string, reason: string): never {
    throw new EcsError(
      "E414",
      `${this.call}: cannot copy ${type.name}: ${label} ${reason}. ` +
        'Store its state in public properties, or pass the "clone" option to objectComponent.',
    );
  }
}

const DESCRIPTOR_PARTS = ["value", "get", "set"] as const;

function describeHiddenState(value: object): string {
  return `is a ${getClassName(value)}, which has private fields or native state`;
}

function isShallowCopyable(value: object): boolean {
  if (hasHiddenState(value)) return false;
  if (Array.isArray(value)) return !value.some((item) => typeof item === "function");
  let hasFunction = false;
  visitMembers(value, (member) => void (hasFunction ||= typeof member === "function"));
  return !hasFunction;
}

/** Whether no object that `instance` reaches has hidden state or a function. */
function isDefaultCopyable(type: ComponentType, instance: object): boolean {
  return [...collectReachable([instance])].every(
    (value) => isObject(value) && !hasHiddenState(value) && !findPrototypeState(type, value),
  );
}

/** Whether `clearObject` can empty `target`. */
function isReusable(target: object): boolean {
  if (ArrayBuffer.isView(target) || [Date, RegExp, ArrayBuffer].some((kind) => target instanceof kind)) return false;
  return !hasHiddenState(target);
}

function clearObject(target: object): void {
  if (target instanceof Map || target instanceof Set) target.clear();
  if (!Object.isExtensible(target)) return;
  for (const key of Reflect.ownKeys(target).reverse()) Reflect.deleteProperty(target, key);
}

function createEmptyObject(source: object): object {
  const prototype = Object.getPrototypeOf(source);
  if (prototype === Object.prototype) return {};
  if (Array.isArray(source)) return [];
  if (source instanceof ArrayBuffer) return source.slice(0);
  if (source instanceof RegExp) return new RegExp(source);
  if (source instanceof Date) return new Date(source);
  if (source instanceof Map) return new Map();
  return source instanceof Set ? new Set() : Object.create(prototype);
}
