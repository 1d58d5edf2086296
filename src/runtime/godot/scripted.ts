// Node subclasses written in TypeScript. docs/internals/host.md describes both parts: the class and its GDScript shell.
import { type Callable, type GDictionary, Node } from "godot";
import { EcsError, formatSuggestion, formatValue } from "../../core/errors.ts";
import { plainCallable } from "../../interop/godot/convert.ts";
import { reportError, reportErrorOnce } from "./report.ts";

/** The callbacks that a node class can define. They have the same meaning as in GDScript. */
export interface NodeCallbacks {
  _enter_tree?(): void;
  _ready?(): void;
  _process?(delta: number): void;
  _physics_process?(delta: number): void;
  _exit_tree?(): void;
  _notification?(what: number): void;
}

/** The options of `registerNodeClass` and `addFacadeMethods`. */
export interface NodeClassOptions {
  /** The GDScript names of the methods that receive GArray and GDictionary arguments unconverted. */
  raw?: string[];
  /**
   * The result of each method after an error, keyed by its GDScript name. The default is its return type's empty value.
   */
  fallbacks?: Record<string, () => unknown>;
}

export type NodeClass = new () => Node & NodeCallbacks;
type Method = (...args: never[]) => unknown;

const nodeClassesByName = new Map<string, { type: NodeClass; options: NodeClassOptions }>();
const adopterPrototypes = new WeakSet<object>();
let nodeBeingAttached: Node | undefined;

/** The base for a TypeScript node class: `class Bell extends scripted(Node3D)`. `this` is the engine's node. */
export function scripted<T extends Node>(base: abstract new () => T): new () => T {
  // Neither runtime lets plain JavaScript create a scripted node, so the class adopts a node that Godot has created.
  function Adopter(this: object): Node {
    const node = nodeBeingAttached;
    nodeBeingAttached = undefined;
    const { name, prototype } = new.target as unknown as NodeClass;
    if (!node)
      throw new EcsError("E215", `${name} cannot be constructed with new. Instantiate its GDScript shell instead.`);
    if (!(node instanceof base)) throw new EcsError("E215", `The shell of ${name} must extend ${base.name}.`);
    return Object.setPrototypeOf(node, prototype);
  }
  Object.setPrototypeOf(Adopter.prototype, base.prototype);
  adopterPrototypes.add(Adopter.prototype);
  return Adopter as unknown as new () => T;
}

/** Registers `type` as the class of every node whose shell calls `EcsRuntime.attach(self, name)`. */
export function registerNodeClass(name: string, type: NodeClass, options: NodeClassOptions = {}): void {
  nodeClassesByName.set(name, { type, options });
}

/**
 * Turns `node` into an instance of the class registered as `name`.
 * @param stubs For each method of the shell, a Callable that returns its type's empty value.
 * @returns A Callable for each shell method that the class implements, plus `notify`.
 */
export function attachNodeClass(node: Node, name: string, stubs: GDictionary): Record<string, Callable> {
  const entry = nodeClassesByName.get(name);
  if (!entry) {
    const hint = formatSuggestion(name, nodeClassesByName.keys());
    throw new EcsError("E215", `No node class is registered as ${formatValue(name)}.${hint} Call registerNodeClass().`);
  }
  const { type, options } = entry;
  const self = adoptNode(node, type);
  const callables: Record<string, Callable> = { notify: plainCallable(dispatchNotification, { self }) };
  for (const { key } of stubs) {
    const shellName = String(key);
    const method = findOwnMethod(
      type,
      shellName.replace(/(?<=[^_])_(\w)/g, (_, letter: string) => letter.toUpperCase()),
    );
    if (!method) continue;
    const stub = stubs.get(shellName) as Callable;
    const fallback = options.fallbacks?.[shellName] ?? (() => stub.call());
    const raw = options.raw?.includes(shellName);
    const callName = `${name === "GdScriptApi" ? "Ecs" : name}.${shellName}`;
    callables[shellName] = plainCallable(method, { self, fallback, standIn: stub, raw, callName });
  }
  return callables;
}

function adoptNode(node: Node, type: NodeClass): Node & NodeCallbacks {
  nodeBeingAttached = node;
  try {
    return new type();
  } finally {
    nodeBeingAttached = undefined;
  }
}

/** Returns the method `name` of the TypeScript class, ignoring methods of its engine base class. */
function findOwnMethod(type: NodeClass, name: string): Method | undefined {
  for (let owner = type.prototype; owner && !adopterPrototypes.has(owner); owner = Object.getPrototypeOf(owner)) {
    const method: unknown = Object.getOwnPropertyDescriptor(owner, name)?.value;
    if (typeof method === "function") return method as Method;
  }
  return undefined;
}

const { NOTIFICATION_ENTER_TREE, NOTIFICATION_EXIT_TREE, NOTIFICATION_READY } = Node;
const { NOTIFICATION_PROCESS, NOTIFICATION_PHYSICS_PROCESS } = Node;

function dispatchNotification(this: Node & NodeCallbacks, what: number): void {
  try {
    if (what === NOTIFICATION_PROCESS) this._process?.(this.get_process_delta_time());
    else if (what === NOTIFICATION_PHYSICS_PROCESS) this._physics_process?.(this.get_physics_process_delta_time());
    else if (what === NOTIFICATION_ENTER_TREE) this._enter_tree?.();
    else if (what === NOTIFICATION_EXIT_TREE) this._exit_tree?.();
    else if (what === NOTIFICATION_READY) {
      if (this._process) this.set_process(true);
      if (this._physics_process) this.set_physics_process(true);
      this._ready?.();
    }
    this._notification?.(what);
  } catch (error) {
    if (what === NOTIFICATION_PROCESS || what === NOTIFICATION_PHYSICS_PROCESS) reportErrorOnce(error);
    else reportError(error);
  }
}
