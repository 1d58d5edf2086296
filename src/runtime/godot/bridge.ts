import { type SceneTree, type Vector2i, Engine, Node } from "godot";
import { EcsError } from "../../core/errors.ts";
import { type Entity, isHandle } from "../../core/schema/entity.ts";
import type { World } from "../../core/world/world.ts";
import { variants } from "./variants.ts";
import { activeWorld, onWorldChange } from "./active-world.ts";
import { scripted } from "./scripted.ts";

/** TypeScript passes a handle, and GDScript a Vector2i. */
export type EntityArgument = Entity | Vector2i;

export function toEntityHandle(value: EntityArgument): Entity {
  return isHandle(value) ? value : variants.fromEntity(value);
}

const bridgesByName = new Map<string, unknown>();

/** Returns the child node of the `Ecs` autoload named `name`. */
export function getAutoloadBridge<T>(name: string, type: abstract new () => T): T {
  if (!bridgesByName.has(name)) {
    const node = (Engine.get_main_loop() as SceneTree | null)?.root?.get_node_or_null(`Ecs/${name}`);
    if (!(node instanceof type)) {
      throw new EcsError("E283", `${type.name} is not in the scene tree yet. Use it in a system or in whenReady().`);
    }
    bridgesByName.set(name, node);
  }
  return bridgesByName.get(name) as T;
}

/** A node that is bound to the active world and resets its state when that world changes. */
export abstract class Bridge extends scripted(Node) {
  private boundWorld: World | undefined = undefined;
  private unsubscribe: (() => void) | undefined = undefined;

  _enter_tree(): void {
    this.unsubscribe = onWorldChange(() => this.world());
    this.world();
  }

  _exit_tree(): void {
    this.unsubscribe?.();
    this.unbindWorld();
  }

  /** Returns the active world. Call it before accessing any state that `leaveWorld` clears. */
  protected world(): World {
    const world = activeWorld();
    if (world === this.boundWorld) return world;
    this.unbindWorld();
    this.boundWorld = world;
    this.enterWorld(world);
    return world;
  }

  protected enterWorld(_world: World): void {}

  /** Clears all state of the previously bound world, which may already be disposed. */
  protected abstract leaveWorld(): void;

  private unbindWorld(): void {
    if (this.boundWorld === undefined) return;
    this.boundWorld = undefined;
    this.leaveWorld();
  }
}
