// Engine classes and singletons. Each class is built from ClassDB on first use, so it matches the running Godot.
import { EcsError } from "../core/errors.ts";
import { findObjectWrapper, registerObjectWrapper } from "./lifetime.ts";
import { callMethod, defineValue, defineMethod, defineProperty, Member, validateArguments } from "./members.ts";
import { internName, runOperation, sendMessage } from "./operations.ts";
import { constructValue } from "./values.ts";
import { runNested, cursor, HANDLE, TYPE, words, writeHandle, type Codec, type Wrapper } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";
import { readValue } from "./wire/read.ts";
import * as Tag from "./wire/tag.ts";
import { beginMessage } from "./wire/write.ts";

interface EngineClass {
  (): unknown;
  prototype: object;
}
type MemberList = { name: string; usage: number }[];

/** The usage flags of the groups and categories in a property list. */
const GROUP_USAGE = 64 | 128 | 256;

const classes = new Map<string, EngineClass>();

export const objectCodec: Codec = {
  size: 0,
  write: writeHandle,
  read(offset) {
    const handle = words[offset - 1];
    const className = readValue() as string;
    const wrapper = findObjectWrapper(handle);
    if (wrapper) return wrapper;
    const { prototype } = classes.get(className) ?? runNested(getEngineClass, className);
    return registerObjectWrapper(Object.create(prototype), handle);
  },
};

const CALL_STATIC = new Member("ClassDB", "class_call_static");
const classDb: Wrapper = { [TYPE]: Tag.Object, [HANDLE]: 0 };

/** Building any class requires ClassDB, so its wrapper is created first and its prototype is set afterwards. */
export function initializeClassDb(): void {
  const name = internName("ClassDB");
  beginMessage();
  sendMessage(Operation.Singleton, name, 0, 0);
  registerObjectWrapper(classDb, words[cursor.offset + 1]);
  Object.setPrototypeOf(classDb, getEngineClass("ClassDB").prototype);
}

function queryClassDb<T>(methodName: string, ...args: unknown[]): T {
  return callMethod(classDb, new Member("ClassDB", methodName), args, Operation.Call | Operation.PlainResult) as T;
}

/** ClassDB returns some lists as a PackedStringArray. */
function queryNames(methodName: string, ...args: unknown[]): string[] {
  return runOperation(Operation.Construct | Operation.PlainResult, 0, Tag.Array, [
    queryClassDb(methodName, ...args),
  ]) as string[];
}

export function hasClass(name: string): boolean {
  return queryClassDb("class_exists", name);
}

export function instantiate(name: string): Wrapper {
  if (queryClassDb("can_instantiate", name)) return queryClassDb("instantiate", name);
  throw new EcsError("E214", `${name} is abstract, and cannot be created with new.`);
}

export function getEngineClass(name: string): EngineClass {
  const cached = classes.get(name);
  if (cached) return cached;
  const created = function (): unknown {
    if (new.target === created) return instantiate(name);
    throw new EcsError("E215", `To extend ${name}, write "extends scripted(${name})" and give the class a script.`);
  };
  Object.defineProperty(created, "name", { value: name });
  const parent = queryClassDb<string>("get_parent_class", name);
  if (parent) {
    Object.setPrototypeOf(created, getEngineClass(parent));
    Object.setPrototypeOf(created.prototype, getEngineClass(parent).prototype);
  } else addRootMembers(created.prototype);
  addMembers(created, name);
  addConstants(created, name);
  classes.set(name, created);
  return created;
}

function addRootMembers(prototype: object): void {
  const toStringMethod = new Member("Object", "to_string");
  Object.defineProperty(prototype, TYPE, { value: Tag.Object });
  defineMethod(prototype, "Object", "free");
  defineValue(prototype, "toString", function (this: unknown) {
    return callMethod(this, toStringMethod, []);
  });
}

function addMembers(target: EngineClass, owner: string): void {
  for (const { name } of queryClassDb<MemberList>("class_get_method_list", owner, true)) {
    if (name.startsWith("_")) continue;
    defineMethod(target.prototype, owner, name);
    // A release build does not report which methods are static. The engine rejects the others.
    if (!(name in Function.prototype)) {
      let method: Member | undefined;
      defineValue(target, name, (...args: unknown[]) => {
        validateArguments((method ??= new Member(owner, name, "method")), args);
        return callMethod(classDb, CALL_STATIC, [owner, name, ...args]);
      });
    }
  }
  for (const { name, usage } of queryClassDb<MemberList>("class_get_property_list", owner, true)) {
    if (!(usage & GROUP_USAGE)) defineProperty(target.prototype, owner, name);
  }
  for (const { name } of queryClassDb<MemberList>("class_get_signal_list", owner, true)) {
    Object.defineProperty(target.prototype, name, {
      configurable: true,
      get(this: unknown) {
        return constructValue(Tag.Signal, [this, name]);
      },
    });
  }
}

/** As in GodotJS, the values of an enum are under the enum's name alone. */
function addConstants(target: object, owner: string): void {
  const nonEnumNames = new Set(queryNames("class_get_integer_constant_list", owner, true));
  const getConstant = (name: string): number => queryClassDb("class_get_integer_constant", owner, name);
  for (const name of queryNames("class_get_enum_list", owner, true)) {
    const keys = queryNames("class_get_enum_constants", owner, name, true);
    for (const key of keys) nonEnumNames.delete(key);
    defineValue(target, name, Object.freeze(Object.fromEntries(keys.map((key) => [key, getConstant(key)]))));
  }
  for (const name of nonEnumNames) defineValue(target, name, getConstant(name));
}

/** A singleton carries its class's constants and enums, as its name hides the class. */
export function getSingleton(name: string): Wrapper {
  const object = runOperation(Operation.Singleton, internName(name)) as Wrapper;
  if (hasClass(name)) addConstants(object, name);
  return object;
}
