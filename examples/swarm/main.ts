// The entry point of the swarm's bundle: the methods that swarm.gd calls.
import { Node3D, type Vector3 } from "godot";
import { defaultBackend } from "godotecs";
import { activeWorld, registerNodeClass, runtimeName, scripted } from "godotecs/godot";
import { Hawk, spawnFlock } from "./flock.ts";

class Swarm extends scripted(Node3D) {
  spawnBirds(count: number): void {
    spawnFlock(activeWorld(), count);
  }

  setHawk(from: Vector3, direction: Vector3, reach: number): void {
    const toVec3 = ({ x, y, z }: Vector3) => ({ x, y, z });
    activeWorld().setSingleton(Hawk, { from: toVec3(from), direction: toVec3(direction), reach });
  }

  getRuntimeInfo(): { entities: number; runtime: string; backend: string } {
    return { entities: activeWorld().count(), runtime: runtimeName, backend: defaultBackend };
  }
}
registerNodeClass("Swarm", Swarm);
