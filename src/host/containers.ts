// What GodotJS adds to the containers, Callable and Signal, beyond the engine's own methods.
import { EcsError } from "../core/errors.ts";
import { createCallable, type CallTarget } from "./callables.ts";
import { callMethod, defineValue, Member } from "./members.ts";
import { binding } from "./native.ts";
import { runOperation } from "./operations.ts";
import { constructValue, type Constructor } from "./values.ts";
import { HANDLE, type Wrapper } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";
import * as Tag from "./wire/tag.ts";

const CONNECT_ONE_SHOT = 4;
const [size, resize, keys] = ["size", "resize", "keys"].map((name) => new Member("Array", name));
const connect = new Member("Signal", "connect");

const borrowedArrays = new Set<Wrapper>();

/** Calls `callback` with the packed array's own memory. The buffer is detached when it returns. */
export function borrowMemory<T>(array: Wrapper, isWritable: boolean, callback: (memory: ArrayBuffer) => T): T {
  // A second borrow would move the array to new memory, and the first one's writes would be lost.
  if (borrowedArrays.has(array))
    throw new EcsError("E216", "This packed array is already borrowed. Use the existing view.");
  borrowedArrays.add(array);
  try {
    return binding.borrow(array?.[HANDLE] ?? -1, isWritable, callback);
  } finally {
    borrowedArrays.delete(array);
  }
}

export function createPackedByteArray(buffer: ArrayBuffer): Wrapper {
  const array = constructValue(Tag.PackedByteArray, []) as Wrapper;
  callMethod(array, resize, [buffer.byteLength]);
  borrowMemory(array, true, (memory) => new Uint8Array(memory).set(new Uint8Array(buffer)));
  return array;
}

function* iterateElements(array: unknown): Generator<unknown> {
  for (let index = 0; index < (callMethod(array, size, []) as number); index++) {
    yield runOperation(Operation.GetKeyed, 0, 0, [array, index]);
  }
}

function createCallableFrom(first: unknown, second?: unknown): unknown {
  if (typeof second === "string") return constructValue(Tag.Callable, [first, second]);
  const [self, callback] = second === undefined ? [undefined, first] : [first, second];
  return createCallable({ callback, self } as CallTarget, self, false);
}

function asPromise(this: unknown): Promise<unknown> {
  return new Promise((resolve) => {
    const handler = createCallableFrom((...args: unknown[]) => resolve(args.length > 1 ? args : args[0]));
    callMethod(this, connect, [handler, CONNECT_ONE_SHOT]);
  });
}

export function addGodotJsMembers(classes: Record<string, Constructor>): void {
  const { GArray, GDictionary, PackedByteArray, Callable, Signal } = classes;
  defineValue(GArray, "create", (values: unknown[]) => constructValue(Tag.Array, [values]));
  defineValue(GArray.prototype, Symbol.iterator, function (this: unknown) {
    return iterateElements(this);
  });
  defineValue(GDictionary, "create", (entries: object) => constructValue(Tag.Dictionary, [entries]));
  defineValue(GDictionary.prototype, Symbol.iterator, function* (this: unknown) {
    for (const key of iterateElements(callMethod(this, keys, []))) {
      yield { key, value: runOperation(Operation.GetKeyed, 0, 0, [this, key]) };
    }
  });
  defineValue(PackedByteArray.prototype, "to_array_buffer", function (this: Wrapper) {
    return borrowMemory(this, false, (memory) => memory.slice(0));
  });
  defineValue(Callable, "create", createCallableFrom);
  defineValue(Signal.prototype, "as_promise", asPromise);
}
