import { component, event } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

/** Hit points. When `value` reaches zero, the built-in systems send `EntityDied` and destroy the entity. */
export const Health = component(
  "Health",
  { value: field.f32(100), max: field.f32(100) },
  { category: "Gameplay", replicated: true },
);

/** Sent once when an entity's `Health` reaches zero. The entity is still readable when a system reads this. */
export const EntityDied = event("EntityDied", { entity: field.entity() });

/** Marks an entity for which `EntityDied` was sent. It is destroyed after the readers have run, unless healed. */
export const Dying = component("Dying", {}, { category: "Lifetime" });

/**
 * On a dying entity whose `EntityDied` was still unread at this tick. It is destroyed after the next step at the
 * latest.
 */
export const UnreadDeath = component("ecs.UnreadDeath", { tick: field.f64() }, { category: "Lifetime" });

/** Marks an entity for the clean-up system to destroy. */
export const DestroyTag = component("DestroyTag", {}, { category: "Lifetime" });
