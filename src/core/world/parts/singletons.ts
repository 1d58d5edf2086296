import { EcsError } from "../../errors.ts";
import type { ComponentType } from "../../schema/component-type.ts";
import { EcsTime, FixedConfig, QualityConfig } from "../../schema/core-components.ts";
import type { Definition, ValuesOf } from "../../schema/types.ts";
import { sortByTypeName } from "../../schema/stored-fields.ts";
import type { Hasher } from "../../storage/hash.ts";
import type { TypeFilter, WorldPart } from "../feature.ts";
import { copyMap, deleteKeys, findRetiredKey } from "./collections.ts";
import { hashValues } from "./value-hash.ts";

type Time = ValuesOf<typeof EcsTime>;
type SingletonMap = Map<ComponentType, unknown>;

/** Singletons persist across `clearContents`, so that start-up code in a hot reload reads the live values. */
export class Singletons implements WorldPart<SingletonMap> {
  /** Complete values that no user holds. */
  readonly byType: SingletonMap = new Map();

  constructor() {
    for (const { type } of [FixedConfig, EcsTime, QualityConfig]) this.set(type, undefined);
  }

  /** A copy. */
  get(type: ComponentType): unknown {
    if (this.byType.has(type)) return type.complete(this.byType.get(type));
    throw new EcsError("E023", `The singleton ${type.name} has not been set in this world. Call setSingleton first.`);
  }

  /** Returns the stored values of a built-in singleton, for the scheduler to access in place. */
  getStored<V>({ type }: Definition<V, "singleton">): V {
    return this.byType.get(type) as V;
  }

  /** Writes the fields in `values`. */
  set(type: ComponentType, values: unknown): void {
    const completeValues = type.complete(values, this.byType.get(type));
    if (type === FixedConfig.type) validateFixedConfig(completeValues as ValuesOf<typeof FixedConfig>);
    this.byType.set(type, completeValues);
  }

  copyState(reuse: SingletonMap = new Map()): SingletonMap {
    copyMap(reuse, this.byType, copySingleton);
    return reuse;
  }

  restoreState(copy: SingletonMap): void {
    copyMap(this.byType, copy, copySingleton);
  }

  findRetiredType(copy: SingletonMap): ComponentType | undefined {
    return findRetiredKey(copy);
  }

  removeTypes(isSelected: TypeFilter): void {
    deleteKeys(this.byType, isSelected);
  }

  updateHash(hasher: Hasher): void {
    for (const [type, values] of sortByTypeName(this.byType)) hashValues(hasher, type, values);
  }
}

/** Setting a singleton replaces its values, so they can be shared. Only the time is written in place. */
function copySingleton(to: unknown, from: unknown, type: ComponentType): unknown {
  return type === EcsTime.type ? copyTime(to as Time | undefined, from as Time) : from;
}

/** Several times as fast as `Object.assign`. */
function copyTime(to: Time | undefined, from: Time): Time {
  if (to === undefined) return { ...from };
  to.tick = from.tick;
  to.elapsed = from.elapsed;
  to.delta = from.delta;
  to.fixedDelta = from.fixedDelta;
  to.alpha = from.alpha;
  return to;
}

function validateFixedConfig({ targetHz, maxSubsteps }: ValuesOf<typeof FixedConfig>): void {
  if (targetHz > 0 && targetHz < Infinity && maxSubsteps >= 1) return;
  throw new EcsError(
    "E007",
    `FixedConfig: "targetHz" must be finite and above 0, and "maxSubsteps" at least 1, received ${targetHz} and ${maxSubsteps}.`,
  );
}
