// A `job(...)` call inside a function creates a new Job on each evaluation. These share their kernels through the call
// site.
import type { CompiledUnit } from "../compiler/syntax/tree.ts";
import type { Kernel } from "./call.ts";

/** The kernels of one function and one set of captured constants. */
export interface KernelCache {
  /** The compiled unit to lower. */
  readonly unit: CompiledUnit;
  /** By back end and query signature. */
  readonly kernels: Map<string, Kernel[]>;
  /** The instance whose captured values the binders read. Set it before binding or lowering. */
  current: CompiledUnit;
}

interface Variant {
  readonly cache: KernelCache;
  readonly constants: readonly unknown[];
}

interface CallSite {
  variants: Variant[];
  /** The indices of the captured constants that are read as inputs. */
  readonly varying: Set<number>;
}

/** Up to this many sets of captured constants are compiled in. Beyond it, those that differ become inputs. */
const MAX_VARIANTS = 8;

const callSites = new WeakMap<object, CallSite>();

export function createKernelCache(compiled: CompiledUnit): KernelCache {
  return { unit: compiled, kernels: new Map(), current: compiled };
}

/** Returns undefined if a constant is still in its temporal dead zone. */
function readConstants({ outer }: CompiledUnit): unknown[] | undefined {
  try {
    return outer.map(([read, isConstant]) => (isConstant ? read() : undefined));
  } catch {
    return undefined;
  }
}

export function getKernelCache(compiled: CompiledUnit): KernelCache {
  const constants = compiled.site && readConstants(compiled);
  if (!constants) return createKernelCache(compiled);
  let site = callSites.get(compiled.site!);
  if (!site) callSites.set(compiled.site!, (site = { variants: [], varying: new Set() }));
  const { varying } = site;
  const isDifferent = (variant: Variant, index: number) =>
    !varying.has(index) && !Object.is(variant.constants[index], constants[index]);
  const match = site.variants.find((variant) => !constants.some((_, index) => isDifferent(variant, index)));
  if (match) return match.cache;
  if (site.variants.length === MAX_VARIANTS) {
    for (const index of constants.keys())
      if (site.variants.some((variant) => isDifferent(variant, index))) varying.add(index);
    site.variants = [];
  }
  const outer = compiled.outer.map((reader, index): CompiledUnit["outer"][number] =>
    varying.has(index) ? [() => cache.current.outer[index][0](), false, true] : reader,
  );
  const cache: KernelCache = { unit: { ...compiled, outer }, kernels: new Map(), current: compiled };
  site.variants.push({ cache, constants });
  return cache;
}
