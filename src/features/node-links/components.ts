import { bufferElement, overrideTypeFlags } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

/**
 * One element for each node that is bound to the entity. It is saved, but not checksummed: peers can link different
 * nodes.
 */
export const LinkKey = overrideTypeFlags(
  bufferElement("ecs.LinkKey", {
    /** The entity's own handle. It is no entity field, so `instantiate` leaves it, and a copy does not match. */
    owner: field.f64(),
    /** Identifies the binding within the process that created it. */
    id: field.f64(),
    /** Identifies the node in any process. Empty if the node has no stable name. */
    key: field.string(),
  }),
  { isChecksummed: false },
);
