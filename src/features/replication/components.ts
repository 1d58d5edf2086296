import { component } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

/** Marks an entity for replication to clients. If `id` is 0, the server assigns one. */
export const NetworkId = component("NetworkId", { id: field.u32() }, { category: "Network", replicated: true });

/** The peer that may control this entity with inputs, and that predicts it. */
export const NetworkOwner = component("NetworkOwner", { peer: field.i32() }, { category: "Network", replicated: true });

/** On a client, marks a replica that the client owns. */
export const Predicted = component("Predicted");
