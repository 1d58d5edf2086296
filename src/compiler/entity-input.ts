import type { Entity } from "../core/schema/entity.ts";

/** A job argument or constant that the compiler types as an entity instead of a number. */
export abstract class EntityInput {
  /** Read on each run, even if the input is a constant. */
  abstract get handle(): Entity;
}
