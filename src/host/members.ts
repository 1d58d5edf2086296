// The methods and properties of engine classes and built-in types.
import { createStatusError, internName, NO_VALUES, sendMessage } from "./operations.ts";
import { getSignature, UNCHECKED, writeArguments, type Signature } from "./signatures.ts";
import * as Operation from "./wire/operation.ts";
import { readValue } from "./wire/read.ts";
import * as Status from "./wire/status.ts";
import { beginMessage, writeValue } from "./wire/write.ts";

export type MemberKind = "method" | "setter" | "unchecked";

/** A member of the class `owner`, or a global function when `owner` is empty. It is resolved on first use. */
export class Member {
  readonly owner: string;
  readonly name: string;
  /** Valid after `id` has been read. */
  signature: Signature = UNCHECKED;
  readonly #kind: MemberKind;
  #id = -1;

  /** The default `kind` is for the host's own calls, whose arguments are known to be valid. */
  constructor(owner: string, name: string, kind: MemberKind = "unchecked") {
    this.owner = owner;
    this.name = name;
    this.#kind = kind;
  }

  /** The id of the member's StringName. */
  get id(): number {
    return this.#id >= 0 ? this.#id : this.#resolve();
  }

  toString(): string {
    return this.owner ? `${this.owner}.${this.name}` : this.name;
  }

  #resolve(): number {
    if (this.#kind !== "unchecked")
      this.signature = getSignature(this.owner, this.#kind === "setter" ? `${this.name}=` : this.name);
    return (this.#id = internName(this.name));
  }
}

export function callMethod(
  self: unknown,
  method: Member,
  args: readonly unknown[],
  operation: number = Operation.Call,
): unknown {
  const id = method.id;
  beginMessage();
  writeValue(self);
  writeArguments(method.signature, args, method);
  const status = sendMessage(operation, id, 0, args.length + 1);
  if (status !== Status.Ok) throw createStatusError(status, method);
  return readValue();
}

/** Throws as `callMethod` does, for a function that is not called through it. */
export function validateArguments(method: Member, args: readonly unknown[]): void {
  void method.id;
  beginMessage();
  writeArguments(method.signature, args, method);
}

/** Defines a non-enumerable member, as a class declaration does. */
export function defineValue(target: object, name: string | symbol, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

export function defineMethod(prototype: object, owner: string, name: string): void {
  const method = new Member(owner, name, "method");
  defineValue(prototype, name, function (this: unknown, ...args: unknown[]) {
    return callMethod(this, method, args);
  });
}

export function defineProperty(prototype: object, owner: string, name: string): void {
  const getter = new Member(owner, name);
  const setter = new Member(owner, name, "setter");
  Object.defineProperty(prototype, name, {
    configurable: true,
    get(this: unknown) {
      return callMethod(this, getter, NO_VALUES, Operation.Get);
    },
    set(this: unknown, value: unknown) {
      callMethod(this, setter, [value], Operation.Set);
    },
  });
}
