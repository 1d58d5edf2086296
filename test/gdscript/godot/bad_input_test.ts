import { Callable, Engine } from "godot";
import { registry } from "godotecs";
import { activeWorld } from "godotecs/godot";

function computeFingerprint(): string {
  const world = activeWorld();
  const systems = world.scheduler.listSystems().map(({ definition, enabled }) => [definition.name, enabled]);
  return JSON.stringify([
    world.checksum(),
    registry.count,
    systems,
    world.state.onAdd.hasSubscriptions,
    world.state.onSet.hasSubscriptions,
  ]);
}

Engine.set_meta("fingerprint", Callable.create(computeFingerprint));
