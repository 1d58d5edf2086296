// The classes for Variant's own types, with the members that the engine implements.
import { registerValueWrapper } from "./lifetime.ts";
import { defineValue, defineMethod, Member, validateArguments } from "./members.ts";
import { builtinApi } from "./native.ts";
import { runOperation } from "./operations.ts";
import { callUtility } from "./utilities.ts";
import { constructValue, createValueClasses, isStoredField, type Constructor } from "./values.ts";
import { TYPE, words, writeHandle, type Codec } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";
import * as Tag from "./wire/tag.ts";

/** Where the `godot` module's name differs from the engine's, as in GodotJS. */
const RENAMED: Record<string, string> = { Array: "GArray", Dictionary: "GDictionary" };

const OPERATORS = "EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL ADD SUBTRACT MULTIPLY DIVIDE NEGATE POSITIVE";

/** A class whose instances are handles to a value in the engine. */
function createHandleClass(type: number, name: string, codecs: Map<number, Codec>): Constructor {
  const constructor = function (...args: unknown[]) {
    return constructValue(type, args);
  };
  const { prototype } = Object.defineProperty(constructor, "name", { value: RENAMED[name] ?? name });
  Object.defineProperty(prototype, TYPE, { value: type });
  // Object components must not copy a wrapper: the copy would not own the handle.
  Object.defineProperty(prototype, Symbol.for("godotecs.nativeState"), { value: true });
  codecs.set(type, {
    size: 0,
    read: (offset) => registerValueWrapper(Object.create(prototype), words[offset - 1]),
    write: writeHandle,
  });
  return constructor as unknown as Constructor;
}

function addInstanceMembers(prototype: object, type: number, isValue: boolean): void {
  const { name: owner, methods, members, isIndexed, isKeyed } = builtinApi.types[type];
  /** The engine changes a copy of a value type, which is then copied back. */
  const mutate = (self: object, operation: number, first: number, values: unknown[], label: Member | string): void => {
    const changed = runOperation(operation, first, isValue ? 1 : 0, [self, ...values], label);
    if (isValue) Object.assign(self, changed);
  };
  for (const name of methods) defineMethod(prototype, owner, name);
  for (const name of members.filter((member) => !isStoredField(owner, member))) {
    const member = new Member(owner, name);
    Object.defineProperty(prototype, name, {
      get(this: object) {
        return runOperation(Operation.Get, member.id, 0, [this], member);
      },
      set(this: object, value: unknown) {
        mutate(this, Operation.Set, member.id, [value], member);
      },
    });
  }
  if (isKeyed || isIndexed) {
    const kind = isKeyed ? "keyed" : "indexed";
    defineValue(prototype, `get_${kind}`, function (this: object, key: unknown) {
      return runOperation(Operation.GetKeyed, 0, 0, [this, key], `${owner}.get_${kind}`);
    });
    defineValue(prototype, `set_${kind}`, function (this: object, key: unknown, value: unknown) {
      mutate(this, Operation.SetKeyed, 0, [key, value], `${owner}.set_${kind}`);
    });
  }
  defineValue(prototype, "toString", function (this: object) {
    return callUtility("str", [this]);
  });
}

function addStaticMembers(target: Constructor, type: number): void {
  const { name: owner, statics, constants, enums } = builtinApi.types[type];
  for (const member of statics.map((name) => new Member(owner, name, "method"))) {
    defineValue(target, member.name, (...args: unknown[]) => {
      validateArguments(member, args);
      return runOperation(Operation.CallStatic, member.id, type, args, member);
    });
  }
  // A new value each time, as its fields can be changed.
  for (const member of constants.map((name) => new Member(owner, name))) {
    Object.defineProperty(target, member.name, { get: () => runOperation(Operation.Constant, member.id, type) });
  }
  Object.assign(target, enums);
  OPERATORS.split(" ").forEach((name, operator) => {
    defineValue(target, name, (a: unknown, b: unknown) =>
      runOperation(Operation.Evaluate, operator, 0, [a, b], `${owner}.${name}`),
    );
  });
}

/** The classes by their names in the `godot` module. Adds their codecs to `codecs`. */
export function createBuiltinClasses(codecs: Map<number, Codec>): Record<string, Constructor> {
  const values = createValueClasses(codecs);
  const classes: Record<string, Constructor> = {};
  builtinApi.types.forEach(({ name }, type) => {
    if (!values.has(type) && (type < Tag.NodePath || type === Tag.Object)) return;
    const created = values.get(type) ?? createHandleClass(type, name, codecs);
    addInstanceMembers(created.prototype, type, values.has(type));
    addStaticMembers(created, type);
    classes[created.name] = created;
  });
  return classes;
}
