// Finds what a bundle uses that GodotJS's engines lack: V8 12.4 built without Intl, and QuickJS-ng.
import { type AnyNode, parse } from "acorn";
import { transform } from "esbuild";

/** V8 12.4 has all the syntax of this edition, and none of the next (regular expression modifiers, `using`). */
const ECMA_VERSION = 2024;

const splitNames = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** The globals that both engines have, with those that GodotJS and the module loader add. */
const AVAILABLE_GLOBALS = splitNames(`
  globalThis undefined NaN Infinity arguments eval isFinite isNaN parseFloat parseInt
  decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape
  Array ArrayBuffer BigInt Boolean DataView Date Function Iterator JSON Map Math Number Object Promise Proxy Reflect
  RegExp Set String Symbol WeakMap WeakSet
  AggregateError Error EvalError RangeError ReferenceError SyntaxError TypeError URIError
  BigInt64Array BigUint64Array Float32Array Float64Array Int8Array Int16Array Int32Array
  Uint8Array Uint8ClampedArray Uint16Array Uint32Array
  console setTimeout clearTimeout setInterval clearInterval require module exports
`);

/** Globals that some builds lack. The tests on QuickJS run without them, which proves that their use is guarded. */
export const OPTIONAL_GLOBALS = splitNames(`
  WebAssembly SharedArrayBuffer Atomics WeakRef FinalizationRegistry TextEncoder TextDecoder
  performance structuredClone queueMicrotask
`);

/** Static members that are newer than V8 12.4, or that QuickJS-ng lacks. */
const UNAVAILABLE_STATICS = splitNames(`
  Atomics.pause Atomics.waitAsync Error.isError Iterator.concat Iterator.zip Iterator.zipKeyed JSON.rawJSON
  JSON.isRawJSON Math.f16round Math.sumPrecise Promise.try RegExp.escape Symbol.dispose Symbol.asyncDispose
  Uint8Array.fromBase64 Uint8Array.fromHex
`);

/** Methods that are newer than V8 12.4, and those whose result depends on Intl. */
const UNAVAILABLE_METHODS = splitNames(`
  getFloat16 setFloat16 getOrInsert getOrInsertComputed setFromBase64 setFromHex toBase64 toHex toTemporalInstant
  localeCompare toLocaleString toLocaleDateString toLocaleTimeString toLocaleLowerCase toLocaleUpperCase
`);

const PROPERTY_ESCAPE = /(?<!\\)(?:\\\\)*\\[pP]\{[^}]*\}?/;
/** The minifier's names, which do not get longer in a bundle of this size. */
const MINIFIED_NAME = /^(?!URL$).{1,3}$/;

/** A description of each distinct incompatibility in the script `code`. */
export async function findIncompatibilities(code: string): Promise<string[]> {
  try {
    parse(code, { ecmaVersion: ECMA_VERSION });
  } catch (error) {
    return [`syntax: ${(error as SyntaxError).message}`];
  }
  // Once every declared name is minified, a long identifier can only be a global.
  const minified = await transform(`(() => {${code}\n})()`, { minifyIdentifiers: true });
  const findings = new Set<string>();
  for (const node of listNodes(parse(minified.code, { ecmaVersion: ECMA_VERSION }))) {
    const finding = describeIncompatibility(node);
    if (finding) findings.add(finding);
  }
  return [...findings];
}

function describeIncompatibility(node: AnyNode): string | undefined {
  if (node.type === "Identifier") {
    const { name } = node;
    const isAllowed = MINIFIED_NAME.test(name) || AVAILABLE_GLOBALS.has(name) || OPTIONAL_GLOBALS.has(name);
    return isAllowed ? undefined : `global: ${name}`;
  }
  if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier") {
    const { name } = node.property;
    const path = `${node.object.type === "Identifier" ? node.object.name : ""}.${name}`;
    if (UNAVAILABLE_STATICS.has(path) || path === "globalThis.Intl") return `built-in: ${path}`;
    return UNAVAILABLE_METHODS.has(name) ? `method: ${name}` : undefined;
  }
  // A string may be the source of a RegExp.
  let text: unknown;
  if (node.type === "Literal") text = node.regex?.pattern ?? node.value;
  else if (node.type === "TemplateElement") text = `${node.value.cooked} ${node.value.raw}`;
  const escape = typeof text === "string" && PROPERTY_ESCAPE.exec(text);
  return escape ? `Unicode property escape: ${escape[0]}` : undefined;
}

/** Every node below `root`, except identifiers that name a property or a label. */
function listNodes(root: AnyNode): AnyNode[] {
  const nodes = [root];
  for (const node of nodes) {
    const isComputed = "computed" in node && node.computed;
    for (const [key, value] of Object.entries(node)) {
      if (["key", "property", "label", "meta"].includes(key) && !isComputed) continue;
      for (const child of [value].flat()) if (typeof child?.type === "string") nodes.push(child);
    }
  }
  return nodes;
}
