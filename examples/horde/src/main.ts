// The entry point of the game's bundle, and the only module that depends on Godot.
import { Node3D } from "godot";
import { activeWorld, entitySceneOf, onEachWorld, registerNodeClass, scripted } from "godotecs/godot";
import type { EcsReplicator } from "godotecs/godot";
import { Steer } from "./components.ts";
import { Score, createDirectorSystem } from "./director.ts";
import { Feedback, Fuses, observeEnemyRemoval } from "./effects.ts";
import { Stalk, Swarm } from "./enemies.ts";
import { Blast, Gather, Shoot, moveHero } from "./heroes.ts";

const Direct = createDirectorSystem({
  hero: entitySceneOf("res://scenes/hero.tres"),
  ghoul: entitySceneOf("res://scenes/ghoul.tres"),
  brute: entitySceneOf("res://scenes/brute.tres"),
});

onEachWorld((world) => {
  for (const system of [Direct, Shoot, Blast, Gather, Stalk, Swarm, Fuses, Score, Feedback]) world.addSystem(system);
  observeEnemyRemoval(world);
});

/** The TypeScript side of scripts/arena.gd. */
class Arena extends scripted(Node3D) {
  handleInputs(replicator: EcsReplicator): void {
    replicator.handleInput(Steer, ({ entity, way }, { delta }) => moveHero(activeWorld(), entity, way, delta));
  }
}
registerNodeClass("Arena", Arena);
