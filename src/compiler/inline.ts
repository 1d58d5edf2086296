import { createArgumentError } from "../core/errors.ts";
import type { CompiledUnit, FunctionNode } from "./syntax/tree.ts";

const helpers = new WeakMap<object, CompiledUnit | null>();
const trees = new WeakMap<CompiledUnit, FunctionNode>();

/** Marks `helper` as callable from jobs, which inline it. Outside jobs it remains an ordinary function. */
export function inline<F extends (...args: never[]) => unknown>(helper: F): F;
export function inline(helper: () => unknown, compiled?: CompiledUnit): unknown {
  if (typeof helper !== "function") throw createArgumentError("inline", "helper", "a function", helper, "E107");
  helpers.set(helper, compiled ?? null);
  return helper;
}

/** Returns undefined if `value` is not an inline helper, and null if it is one that no build step compiled. */
export function findCompiledHelper(value: unknown): CompiledUnit | null | undefined {
  return helpers.get(value as object);
}

export function getSyntaxTree(unit: CompiledUnit): FunctionNode {
  if (!trees.has(unit)) trees.set(unit, JSON.parse(unit.tree) as FunctionNode);
  return trees.get(unit)!;
}
