// Hot reload for a game that runs from its project directory: the code is replaced whenever the bundle changes.
import { OS, ProjectSettings, print } from "godot";
import { EcsError } from "../../core/errors.ts";
import { liveWorlds } from "../../core/world/live-worlds.ts";
import { platform } from "../../interop/godot/platform.ts";
import { runWithoutReadyCallbacks } from "../../runtime/godot/driver.ts";
import { type GameLoader, readBundle } from "../../runtime/godot/loader.ts";
import { reportError } from "../../runtime/godot/report.ts";

export class BundleReloader {
  /** A reload was requested during an update, so the driver must retry before the next one. */
  isReloadPending = false;
  stopWatching: (() => void) | undefined = undefined;

  private readonly loader: GameLoader;
  private path = "";
  /** Stored so that an invalid bundle is reported only once. */
  private lastTriedSource: string | undefined = undefined;

  constructor(loader: GameLoader) {
    this.loader = loader;
  }

  watchBundle(path: string): void {
    if (this.path || !OS.has_feature("editor") || !ProjectSettings.get_setting("godotecs/debug/hot_reload", true))
      return;
    this.path = path;
    this.stopWatching = platform.watchFile(ProjectSettings.globalize_path(path), () => this.reloadIfChanged());
  }

  /** The file watcher and the editor may both call this for the same change. */
  reloadIfChanged(): void {
    const { path, loader } = this;
    if (!path) return;
    // At a breakpoint the debugger's messages arrive in the middle of a frame.
    this.isReloadPending = liveWorlds().some((world) => world.scheduler.isUpdating || world.isIterating);
    if (this.isReloadPending) return;
    const runningBundle = loader.currentBundle;
    try {
      const bundle = readBundle(path);
      // A file that is being overwritten in place is briefly empty.
      if (bundle.source === (this.lastTriedSource ?? runningBundle?.source) || bundle.source === "") return;
      this.lastTriedSource = bundle.source;
      // If no bundle has run yet, the `whenReady` callbacks must run to initialize the game.
      if (runningBundle) runWithoutReadyCallbacks(() => loader.replaceCode(() => loader.runBundle(bundle)));
      else loader.replaceCode(() => loader.runBundle(bundle));
      print(`GodotECS: reloaded ${path}`);
    } catch (error) {
      if ((error as { code?: string }).code === "E204") return;
      const isRolledBack = loader.currentBundle === runningBundle;
      const message = "Hot reload failed, so the previous code keeps running.";
      reportError(isRolledBack ? new EcsError("E530", message, { cause: error }) : error);
    }
  }
}
