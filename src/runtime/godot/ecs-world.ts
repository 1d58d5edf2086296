import { Node, Object as GodotObject } from "godot";
import { World } from "../../core/world/world.ts";
import { getScriptObservers } from "../script-observers.ts";
import { isWorldInUse, popWorld, pushWorld } from "./active-world.ts";
import { flushAndReport, whenReady } from "./driver.ts";
import { scripted } from "./scripted.ts";
import { worldNodes } from "./world-viewport.ts";

/** A world that is active while its node is in the tree, and is disposed when the node is freed. */
export class EcsWorld extends scripted(Node) {
  /** Created when the node first enters the tree. */
  world: World | undefined = undefined;

  private isActive = false;
  private isFreed = false;

  _enter_tree(): void {
    this.world ??= new World({ name: String(this.get_name()), seed: this.get("random_seed") as number });
    worldNodes.set(this.world, this);
    if (!this.isActive) pushWorld(this.world);
    this.isActive = true;
  }

  /** Called on `tree_exited`, so that every `_exit_tree` in the scene still operates on this world. */
  _onTreeExited(): void {
    const { world } = this;
    if (!world || !this.isActive || (!this.isFreed && this.is_inside_tree())) return;
    flushAndReport(world);
    this.isActive = false;
    worldNodes.delete(world);
    popWorld(world);
    if (this.isFreed) disposeWhenIdle(world);
  }

  _notification(what: number): void {
    if (what !== GodotObject.NOTIFICATION_PREDELETE) return;
    // A node that is freed while in the tree receives this notification before it exits the tree.
    this.isFreed = true;
    if (this.world && !this.isActive) disposeWhenIdle(this.world);
  }
}

function disposeWhenIdle(world: World): void {
  // The scene may have been freed by a system, a query loop or an observer of `world` itself.
  const isBusy = world.scheduler.isUpdating || world.isIterating || world.state.isOperationInProgress();
  if (isBusy || isWorldInUse(world)) return whenReady(() => disposeWhenIdle(world));
  // Removed first, so that no `onDestroy` hook calls into a script of the freed scene.
  for (const removeObserver of getScriptObservers(world).values()) removeObserver();
  world.dispose();
}
