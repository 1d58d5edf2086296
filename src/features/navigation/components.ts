import { bufferElement, component } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

/** Requests a path to `target`. The result is written to the entity's `NavPath` buffer. */
export const NavRequest = component(
  "NavRequest",
  { target: field.vec3(), requestId: field.i32(), pending: field.bool(true) },
  { category: "Navigation" },
);

/** The points of an entity's path, in world space. */
export const NavPath = bufferElement("NavPath", { point: field.vec3() });
