// The implementation class of the `Ecs` autoload. Its methods are in src/gdscript/ and in the feature directories.
import { Node } from "godot";
import type { GodotFeature } from "../../runtime/godot/feature.ts";
import { type NodeClassOptions, registerNodeClass, scripted } from "../../runtime/godot/scripted.ts";
import { createFacadeMethods } from "../methods.ts";
import { facadeContext } from "../../runtime/godot/facade-context.ts";

type Method = (...args: never[]) => unknown;

const options: Required<NodeClassOptions> = { raw: [], fallbacks: {} };

/** The facade: access to the active world through names and Variants. */
export class GdScriptApi extends scripted(Node) {}

/**
 * Adds `methods` to the facade: `saveWorld` implements `_ts.save_world` in addons/godotecs/ecs.gd. If a method throws,
 * one Godot error is printed and the call returns its return type's empty value.
 */
export function addFacadeMethods(
  methods: Record<string, Method>,
  { raw = [], fallbacks }: NodeClassOptions = {},
): void {
  Object.assign(GdScriptApi.prototype, methods);
  options.raw.push(...raw);
  Object.assign(options.fallbacks, fallbacks);
}

/** Registers `Ecs` with its core methods, then the node classes and the methods of each feature. */
export function installFeatures(features: readonly GodotFeature[]): void {
  registerNodeClass("GdScriptApi", GdScriptApi, options);
  addFacadeMethods(createFacadeMethods(facadeContext, () => features.forEach((feature) => feature.onDefinition?.())));
  for (const { nodeClasses = {}, createMethods, methodOptions } of features) {
    for (const [name, type] of Object.entries(nodeClasses)) registerNodeClass(name, type);
    if (createMethods) addFacadeMethods(createMethods(facadeContext), methodOptions);
  }
}
