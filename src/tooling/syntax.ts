import type * as ES from "estree";
import { stripTypes } from "../compiler/syntax/nodes.ts";

export type Node = ES.Node;

export interface Range {
  readonly start: number;
  readonly end: number;
}

export function getSpan(node: Node): Range {
  return node as unknown as Range;
}

export function isLoop(node: Node): boolean {
  return /^(For(In|Of)?|While|DoWhile)Statement$/.test(node.type);
}

/** Returns the static key of `a.key`, `a["key"]` or `a[0]`, or of a property in a pattern. */
export function findStaticKey(node: ES.MemberExpression | ES.Property): string | undefined {
  const key = node.type === "Property" ? node.key : node.property;
  if (key.type === "Identifier") return node.computed ? undefined : key.name;
  return key.type === "Literal" && /^(string|number)$/.test(typeof key.value) ? String(key.value) : undefined;
}

/** Splits `a.b.c` into the root `a` and its keys. */
export function splitMemberChain(wrapped: Node): { root: Node; keys: string[] } {
  const node = stripTypes(wrapped);
  const key = node.type === "MemberExpression" && !node.optional ? findStaticKey(node) : undefined;
  if (key === undefined) return { root: node, keys: [] };
  const { root, keys } = splitMemberChain((node as ES.MemberExpression).object);
  return { root, keys: [...keys, key] };
}

/** Returns the receiver if `node` is `receiver.name(…)`. */
export function findReceiver(node: Node, name: string): Node | undefined {
  if (node.type !== "CallExpression") return undefined;
  const callee = stripTypes(node.callee);
  return callee.type === "MemberExpression" && findStaticKey(callee) === name ? callee.object : undefined;
}
