// Hero movement, shooting and healing.
import { Health, LocalTransform, NetworkId, PrevTransform, Velocity, having, quat, system } from "godotecs";
import { vec3, write, type CommandWriter, type Entity, type Vec2, type Vec3, type World } from "godotecs";
import { ARENA_RADIUS, Bolt, Director, Ember, Fuse, Hero, Lantern, Pillar, Run, Steer } from "./components.ts";
import { getSpatialIndex, getPointOnCircle, pushOutOfCircle } from "./space.ts";

const HERO_RADIUS = 0.5;
const RELOAD_SECONDS = 0.2;
const CHARGE_SECONDS = 7;
const MAX_BOLTS_PER_RING = 9;
const EMBER_PICKUP_RADIUS = 2;
const EMBER_HEALTH = 30;

/** Handles `Steer`. It runs on the server, and on the owning client for prediction. */
export function moveHero(world: World, hero: Entity, direction: Vec2, delta: number): void {
  const heading = vec3.clampLength(vec3.of(direction.x, 0, direction.y), 1);
  if (vec3.length(heading) === 0) return;
  let pos = vec3.addScaled(world.get(hero, LocalTransform).pos, heading, world.get(hero, Hero).speed * delta);
  world.query(LocalTransform, Pillar).forEach((t, pillar) => {
    pos = pushOutOfCircle(pos, t.pos, pillar.radius + HERO_RADIUS);
  });
  world.set(hero, LocalTransform, { pos: vec3.clampLength(pos, ARENA_RADIUS), rot: quat.lookRotation(heading) });
}

function fireRing(commands: CommandWriter, pos: Vec3, count: number, angle: number, speed: number): void {
  for (let boltIndex = 0; boltIndex < count; boltIndex++) {
    const value = getPointOnCircle(angle + (2 * Math.PI * boltIndex) / count, speed);
    const transform = LocalTransform({ pos, rot: quat.lookRotation(value) });
    commands.create(Bolt, NetworkId, transform, PrevTransform, Velocity({ value }), Fuse({ seconds: 0.8 }));
  }
}

export const Shoot = system("horde.Shoot", {
  group: "fixedStep",
  requires: Director,
  onUpdate({ world, commands, delta }) {
    const boltCount = Math.min(2 + world.get(world.query(Run).single(), Run).level, MAX_BOLTS_PER_RING);
    world.query(LocalTransform, write(Hero), write(Lantern)).forEach((t, hero, lantern) => {
      hero.charge = Math.min(1, hero.charge + delta / CHARGE_SECONDS);
      lantern.reload -= delta;
      if (lantern.reload > 0) return;
      lantern.reload += RELOAD_SECONDS;
      lantern.angle = (lantern.angle + 0.37) % (2 * Math.PI);
      fireRing(commands, vec3.copy(t.pos), boltCount, lantern.angle, 13);
    });
  },
});

export const Blast = system("horde.Blast", {
  group: "fixedStep",
  requires: Director,
  onUpdate(state) {
    for (const { entity, blast } of state.read(Steer)) {
      const hero = state.world.tryRef(entity, Hero);
      if (!blast || !hero || hero.charge < 1) continue;
      hero.charge = 0;
      fireRing(state.commands, state.world.get(entity, LocalTransform).pos, 120, 0, 20);
    }
  },
});

export const Gather = system("horde.Gather", {
  group: "fixedStep",
  requires: Director,
  onUpdate({ world, commands }) {
    const embers = getSpatialIndex(world.query(LocalTransform, Ember));
    world.query(LocalTransform, write(Health), having(Hero)).forEach((t, health) => {
      for (const ember of embers.withinRadius(t.pos, EMBER_PICKUP_RADIUS)) {
        health.value = Math.min(health.max, health.value + EMBER_HEALTH);
        commands.destroy(ember);
      }
    });
  },
});
