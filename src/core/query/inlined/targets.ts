import { type Lane, type Shape, isBranch } from "../../schema/shape.ts";
import type { Description } from "../description.ts";
import type { Site, SitePath } from "./site.ts";

/** What an access path of a loop resolves to in one query. */
export type Target =
  | { readonly kind: "lane"; readonly argument: number; readonly lane: Lane }
  | { readonly kind: "entity" }
  /** A component, a vector or a view of which the loop uses only the members. */
  | { readonly kind: "name" }
  | { readonly kind: "other"; readonly reason: string };

const createFallbackTarget = (reason: string): Target => ({ kind: "other", reason });

export function resolveTargets({ paths }: Site, description: Description): Target[] {
  // A view is a plain object, so a loop that assigns its members or lets it escape may replace them.
  const escapingPaths = paths.filter(({ keys, read, written }) =>
    keys.length === 0 ? read : keys.length === 1 && written,
  );
  return paths.map((path) => {
    const isView = typeof description.parameters[path.parameter] === "object";
    if (isView && escapingPaths.some(({ parameter }) => parameter === path.parameter))
      return createFallbackTarget("a view is used as a value");
    return resolveTarget(path, description);
  });
}

function resolveTarget({ parameter, keys, read, written }: SitePath, description: Description): Target {
  const { parameters } = description;
  if (parameter === parameters.length && keys.length === 0) return { kind: "entity" };
  const queryParameter = parameters[parameter];
  if (typeof queryParameter === "object" && keys.length === 0) return { kind: "name" };
  const argument =
    typeof queryParameter === "object" ? queryParameter.find(([name]) => name === keys[0])?.[1] : queryParameter;
  if (argument === undefined) return createFallbackTarget("the loop uses a parameter that the query does not pass");

  const { type, writes, optional } = description.arguments[argument];
  const members = typeof queryParameter === "object" ? keys.slice(1) : keys;
  const name = [type.name, ...members].join(".");
  if (type.kind !== "data") return createFallbackTarget(`${type.name} is not stored in lanes`);
  const shape = members.reduce<Shape | undefined>(
    (owner, key) => (owner && isBranch(owner) ? owner.members.get(key) : undefined),
    type.root,
  );
  if (!shape) return createFallbackTarget(`${name} is not a field`);
  if (written && !writes) return createFallbackTarget(`${type.name} is read-only`);
  if (isBranch(shape)) {
    if (read || written) return createFallbackTarget(`${name} is used as a value`);
    return optional ? createFallbackTarget(`${type.name} is optional`) : { kind: "name" };
  }
  if (shape.rules.isRef) return createFallbackTarget(`${name} is a ${shape.leaf.kind}`);
  if (written && shape.leaf.kind === "entity") return createFallbackTarget(`writes to ${name} must be validated`);
  return { kind: "lane", argument, lane: shape };
}
