// Ties each handle to the lifetime of its wrapper.
import { runOperation } from "./operations.ts";
import { HANDLE, type Wrapper } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";

const valueFinalizer = new FinalizationRegistry<number>((handle) => runOperation(Operation.Release, handle));

/** Makes `wrapper` the owner of a handle that no other wrapper has. */
export function registerValueWrapper(wrapper: Wrapper, handle: number): Wrapper {
  wrapper[HANDLE] = handle;
  valueFinalizer.register(wrapper, handle);
  return wrapper;
}

// An object keeps its handle while it is retained, so a handle finds the object's one wrapper.
const wrappers: (WeakRef<Wrapper> | undefined)[] = [];

const objectFinalizer = new FinalizationRegistry<{ handle: number; ref: WeakRef<Wrapper> }>(({ handle, ref }) => {
  // The object may have been passed again since the collection, and have a new wrapper.
  if (wrappers[handle] !== ref) return;
  wrappers[handle] = undefined;
  runOperation(Operation.Release, handle);
});

export function findObjectWrapper(handle: number): Wrapper | undefined {
  return wrappers[handle]?.deref();
}

export function registerObjectWrapper(wrapper: Wrapper, handle: number): Wrapper {
  const ref = new WeakRef(wrapper);
  wrapper[HANDLE] = handle;
  wrappers[handle] = ref;
  objectFinalizer.register(wrapper, { handle, ref });
  return wrapper;
}
