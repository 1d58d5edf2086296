// The interface through which a feature integrates with Godot. src/entry/godot.ts installs the features.
import type { FacadeContext, Methods } from "../facade-context.ts";
import type { NodeClass, NodeClassOptions } from "./scripted.ts";

export interface GodotFeature {
  /** Keyed by the name that the GDScript shell passes to `EcsRuntime.attach`. */
  readonly nodeClasses?: Record<string, NodeClass>;
  /** Methods of the `Ecs` autoload: `spawnScene` implements `_ts.spawn_scene` in addons/godotecs/ecs.gd. */
  createMethods?(context: FacadeContext): Methods;
  readonly methodOptions?: NodeClassOptions;
  /** Called after GDScript has defined a new component, buffer, singleton or event. */
  onDefinition?(): void;
}
