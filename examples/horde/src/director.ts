// Spawning of heroes and enemies, and the score.
import { EntityDied, Health, LocalTransform, NetworkId, NetworkOwner, anyOf, spawnScene, system } from "godotecs";
import { spawnSceneMany, vec3, type EntityScene, type System, type SystemState } from "godotecs";
import { ARENA_RADIUS, Bolt, Brute, Director, Ember, Enemy, Fuse, Gait, Ghoul, Hero, Rise, Run } from "./components.ts";
import { getPointOnCircle } from "./space.ts";

export interface CharacterScenes {
  readonly hero: EntityScene;
  readonly ghoul: EntityScene;
  readonly brute: EntityScene;
}

const SAFE_RADIUS = 16;
const RESPAWN_OFFSET = vec3.of(0, 0, 1.5);
const KILLS_FOR_LEVEL_2 = 1500;
const SECONDS_PER_BRUTE = 8;
/** Enemy health increases by its initial value in each such interval. */
const SECONDS_TO_DOUBLE = 20;

/** Returns `count` positions, uniformly distributed over a ring. */
function sampleRing({ rng }: SystemState, count: number, innerRadius: number, outerRadius: number) {
  const samplePosition = () =>
    getPointOnCircle(
      rng.nextRange(0, 2 * Math.PI),
      Math.sqrt(rng.nextRange(innerRadius * innerRadius, outerRadius * outerRadius)),
    );
  return Array.from({ length: Math.max(0, count) }, samplePosition);
}

/** Spawns enemies up to the `Director`'s target counts, outside `innerRadius`. */
function replenishEnemies(state: SystemState, scenes: CharacterScenes, innerRadius: number): void {
  const { world, rng } = state;
  const director = world.query(Director).single();
  const [{ ghouls, brutes }, { seconds }] = [world.get(director, Director), world.get(director, Run)];
  const growth = seconds / SECONDS_TO_DOUBLE;

  const spawnEnemies = (scene: EntityScene, count: number) => {
    const enemies = spawnSceneMany(world, scene, sampleRing(state, count, innerRadius, ARENA_RADIUS));
    for (const enemy of enemies) {
      const health = world.ref(enemy, Health);
      health.value = health.max *= 1 + growth;
    }
    return enemies;
  };

  for (const ghoul of spawnEnemies(scenes.ghoul, ghouls - world.query(Ghoul).count())) {
    world.ref(ghoul, Gait).pace *= rng.nextRange(0.8, 1.2) + Math.min(0.1 * growth, 1);
    world.ref(ghoul, LocalTransform).scale = rng.nextRange(0.8, 1.25);
  }
  const targetBruteCount = Math.min(brutes + Math.floor(seconds / SECONDS_PER_BRUTE), brutes * 10);
  spawnEnemies(scenes.brute, targetBruteCount - world.query(Brute).count());
}

/** Spawns a hero for `peer`, unless it has one, next to another hero. If no hero is alive, starts a new run. */
function spawnHero(state: SystemState, scenes: CharacterScenes, peer: number): void {
  const { world } = state;
  const heroes = world.query(Hero).entities();
  if (heroes.some((hero) => world.get(hero, NetworkOwner).peer === peer)) return;
  if (heroes.length === 0) {
    world.query(anyOf(Enemy, Bolt, Ember)).destroyAll();
    world.set(world.query(Director).single(), Run, { seconds: 0, kills: 0, level: 1 });
    replenishEnemies(state, scenes, SAFE_RADIUS);
  }
  const pos = heroes.length > 0 ? vec3.add(world.get(heroes[0], LocalTransform).pos, RESPAWN_OFFSET) : vec3.of(0, 0, 0);
  world.set(spawnScene(world, scenes.hero, pos), NetworkOwner, { peer });
}

export function createDirectorSystem(scenes: CharacterScenes): System {
  return system("horde.Direct", {
    group: "fixedStep",
    requires: Director,
    onUpdate(state) {
      const { world } = state;
      for (const { peer } of state.read(Rise)) spawnHero(state, scenes, peer);
      const run = world.ref(world.query(Director).single(), Run);
      if (!world.query(Hero).isEmpty()) run.seconds += state.delta;
      if (state.tick % 15 === 0) replenishEnemies(state, scenes, ARENA_RADIUS - 8);
      run.enemies = world.query(Enemy).count();
    },
  });
}

/** Not in the fixed step: a frame may have no fixed step, and dead entities are readable only until the next frame. */
export const Score = system("horde.Score", {
  requires: Director,
  onUpdate(state) {
    const { world, commands } = state;
    const run = world.ref(world.query(Director).single(), Run);
    for (const { entity } of state.read(EntityDied)) {
      if (world.has(entity, Enemy)) run.kills++;
      if (!world.has(entity, Brute)) continue;
      const { pos } = world.get(entity, LocalTransform);
      commands.create(Ember, NetworkId, LocalTransform({ pos }), Fuse({ seconds: 20 }));
    }
    run.level = 1 + Math.floor(Math.sqrt(run.kills / KILLS_FOR_LEVEL_2));
  },
});
